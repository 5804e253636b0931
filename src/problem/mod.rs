//! A checked problem: what a deck means, in numbers.

mod adiabat;
mod allowed;
mod ambient;
mod body;
mod charge;
mod contact;
mod expectation;
mod fixed_solid;
mod frame;
mod gas;
mod hydrostatic;
mod initial;
mod load_requests;
mod output;
mod paint;
mod parallel;
mod path;
mod probe;
mod range;
mod region;
mod scheme;
mod sides;
mod state;
mod survey;
mod timing;
mod units;

pub use adiabat::Adiabat;
pub use allowed::Allowed;
pub use ambient::Ambient;
pub use body::{Body, Inertia, Kinematics, Motion, turn};
pub use charge::Charge;
pub use contact::{ContactLaw, Wall};
pub use expectation::Expectation;
pub use fixed_solid::FixedSolid;
pub use frame::CellFrame;
pub use gas::{Flow, Medium, gamma_of, heat_capacity, pressure};
pub use hydrostatic::Layers;
pub use initial::{InitialState, State, Thermal};
pub use load_requests::{BodyRequest, LoadRequests, Steady, SurfacePatch, WindAxes, Wrench};
pub use output::{BODY_TABLE_HEADER, Checkpoints, Output, Quantity, Slice, is_due};
pub use parallel::{HaloOptions, MessageScheme, Parallel, Route, Staging};
pub use path::{Coordinate, Path};
pub use probe::Probe;
pub use range::{GasRange, Span};
pub use region::{Painting, Region};
pub use scheme::{Precision, Scheme, Walls};
pub use sides::{Pace, Side, SideFault, SideKind, SidePart, SidePoint, Tabulator};
pub use state::{Centring, HEAT_CAPACITY, StateField};
pub use survey::Survey;
pub use timing::Timing;
pub use units::Units;

use crate::mesh::Mesh;

pub struct Problem {
    pub name: String,
    /// A TOML deck that states this very problem.
    pub deck: String,
    /// The files that `deck` names, with their contents.
    pub inputs: Vec<(String, std::rc::Rc<[u8]>)>,
    pub mesh: Mesh,
    /// Whether `mesh.cells_per_rank` made the mesh, which `deck` no longer says.
    pub mesh_follows_ranks: bool,
    pub medium: Medium,
    pub timing: Timing,
    pub scheme: Scheme,
    pub initial: InitialState,
    /// The low and the high side of each axis.
    pub sides: [[Side; 2]; 3],
    pub bodies: Vec<Body>,
    pub fixed_solids: Vec<FixedSolid>,
    pub loads: LoadRequests,
    pub survey: Survey,
    /// Without one, bodies pass through each other and through walls.
    pub contact: Option<ContactLaw>,
    pub probes: Vec<Probe>,
    pub output: Output,
    pub parallel: Parallel,
    pub expectations: Vec<Expectation>,
    pub warnings: Vec<String>,
}

impl Problem {
    pub fn has_conservative_walls(&self) -> bool {
        self.scheme.walls == Some(Walls::Conservative)
    }

    pub fn has_moving_body(&self) -> bool {
        self.bodies.iter().any(Body::moves)
    }

    pub fn has_sides_in_time(&self) -> bool {
        self.sides.iter().flatten().any(Side::follows_the_clock)
    }

    pub fn has_surplus(&self) -> bool {
        self.has_conservative_walls() && self.has_moving_body()
    }
}
