//! Conservative walls. The step is taken once more in the fringe, the cells along each wall, with
//! its fluxes weighed by how open each face is. What a cut cell then lacks or has too much of goes to
//! the gas round it.

pub mod listing;
mod made;
mod moves;
mod room;
mod scratch;

pub use made::{Made, WallReport};
pub use room::{largest_buffer, most_values};

use super::device_bodies::DeviceBodies;
use super::ghost_fill::GhostFill;
use super::rigid::Rigid;
use crate::error::{Error, Result};
use crate::fields::{
    BrickKernel, BrickLaunch, Bricks, DeviceSum, Fields, Part, PatchTable, Tile, TileBuffers,
};
use crate::gpu::{Binding, Shader, StreamedBuffer};
use crate::hydro::{self, Clock, StepInputs};
use crate::mesh::IndexBox;
use crate::problem::{CellFrame, Problem, Survey, heat_capacity};
use glam::{IVec3, dvec3};
use itertools::Itertools;
use listing::Listing;
use moves::DeviceMove;
use room::brick_layout;
use scratch::Channels;

/// In cells: the fringe is as wide as this on each side of a fixed wall.
const FRINGE: f64 = 1.5;
/// A moving wall's is wider, to hold the cells that it cuts at the step's end.
pub const MOVING_FRINGE: f64 = 2.0;
/// The layers of points between a corrected one and the farthest whose mismatch it shares.
const REACH: i32 = 2;
/// The correction may take a heat capacity this far beyond those of the gases. It overshoots as the
/// energy does, and holding it back would upset the pressure.
const CAPACITY_MARGIN: f64 = 1.01;

/// How many layers of the step's result a corrected point depends on.
pub fn reach(problem: &Problem) -> IVec3 {
    REACH * problem.mesh.axes()
}

pub fn fringe(problem: &Problem) -> f64 {
    if problem.has_surplus() { MOVING_FRINGE } else { FRINGE }
}

struct Kernels {
    cut_cells: BrickKernel,
    start: BrickKernel,
    lagrange: BrickKernel,
    sweep_faces: BrickKernel,
    sweep_cells: BrickKernel,
    collect: BrickKernel,
    spread: BrickKernel,
    settle_nodes: BrickKernel,
    settle: BrickKernel,
}

impl Kernels {
    /// Only some see the shapes, so that the rest serve any bodies.
    fn new(fields: &Fields, plain: &Shader, with_shapes: &Shader) -> Result<Self> {
        let kernel = |shader: &Shader, file, name| {
            BrickKernel::new(&fields.gpu, &shader.clone().file(file), name)
        };
        Ok(Self {
            cut_cells: kernel(with_shapes, "bodies/walls/geometry", "cut_cells")?,
            start: kernel(with_shapes, "bodies/walls/start", "start_fringe")?,
            lagrange: kernel(plain, "bodies/walls/lagrange", "move_fringe")?,
            sweep_faces: kernel(plain, "bodies/walls/remap", "sweep_fringe_faces")?,
            sweep_cells: kernel(plain, "bodies/walls/remap", "sweep_fringe_cells")?,
            collect: kernel(plain, "bodies/walls/spread", "collect_mismatch")?,
            spread: kernel(plain, "bodies/walls/spread", "spread_mismatch")?,
            settle_nodes: kernel(plain, "bodies/walls/settle", "settle_nodes")?,
            settle: kernel(plain, "bodies/walls/settle", "settle_fringe")?,
        })
    }
}

/// Adds to the bodies' `shader` what all files of `walls/` need.
pub fn include(shader: Shader, fields: &Fields, problem: &Problem) -> Shader {
    let (Survey { gammas, coldest, .. }, units) = (problem.survey, fields.units);
    let coldest = coldest.within(problem.held_range());
    let adiabat =
        dvec3(coldest.energy / units.energy(), coldest.density / units.density, coldest.power);
    let shader =
        Channels::of(problem).include(brick_layout(fields, problem).include(shader, fields.mesh()));
    hydro::with_formulas(shader, fields, problem)
        .constant("LEAST_CAPACITY", heat_capacity(gammas.greatest) / CAPACITY_MARGIN)
        .constant("MOST_CAPACITY", heat_capacity(gammas.least) * CAPACITY_MARGIN)
        .constant("FRINGE", fringe(problem))
        .parameter("ADIABAT", adiabat)
        .factor("PER_CELL", units.length / problem.mesh.greatest_width())
}

pub struct ConservativeWalls {
    pub made: Made,
    /// For each tile, where loads are read.
    pub loaded: Vec<PatchTable>,
    kernels: Kernels,
    /// For each tile.
    bricks: Vec<Bricks>,
    listing: Listing,
    moves: StreamedBuffer<DeviceMove>,
    bodies_move: bool,
    /// Of `made`, for the step in hand.
    slot: usize,
}

impl ConservativeWalls {
    pub fn new(fields: &Fields, problem: &Problem, on_device: &DeviceBodies) -> Result<Self> {
        let with_shapes = on_device.shader.clone();
        let plain = DeviceSum::include(super::device_bodies::with_spacing(fields));
        let bodies_move = problem.has_moving_body();
        let [plain, with_shapes] = [plain, with_shapes]
            .map(|shader| include(shader, fields, problem).constant("BODIES_MOVE", bodies_move));
        let layout = brick_layout(fields, problem);
        Ok(Self {
            loaded: fields.empty_tables()?,
            made: Made::new(fields)?,
            kernels: Kernels::new(fields, &plain, &with_shapes)?,
            bricks: fields.tiles.iter().map(|_| Bricks::new(fields, layout)).try_collect()?,
            listing: Listing::new(fringe(problem), bodies_move),
            moves: StreamedBuffer::holding(&fields.gpu, &[])?,
            bodies_move,
            slot: 0,
        })
    }

    pub fn bindings(&self, tile: &Tile) -> impl Iterator<Item = Binding> {
        self.bricks[tile.index].bindings()
    }

    /// Whether a body may have left its bricks altogether.
    pub fn have_lost(&self, rigids: &[Rigid], frame: &CellFrame) -> bool {
        let kept = f64::from(listing::READS_ROUND_FRINGE) * frame.least_spacing();
        self.listing.travel(rigids, frame) > kept.max(listing::SLACK)
    }

    /// The bodies have new numbers on the device.
    pub fn forget_bodies(&mut self) {
        self.listing.forget();
    }

    /// Lays new bricks if the bodies have moved far from the old ones.
    pub fn follow(&mut self, rigids: &[Rigid], scene: Scene) -> Result<()> {
        let mesh = scene.fields.mesh();
        if !self.listing.renew(rigids, &CellFrame::of(mesh)) {
            return Ok(());
        }
        for (tile, bricks) in scene.fields.tiles.iter().zip(&mut self.bricks) {
            let region = scene.points(tile, None);
            let found = self.listing.search(region, rigids, mesh);
            let probed = mesh.cells_within(tile.stored.grow(-super::load_layout::reach(mesh)));
            self.loaded[tile.index].rewrite(&listing::loaded(&found, rigids, probed, mesh))?;
            let listed = listing::items(&found, |body| scene.on_device.solid_of(body));
            bricks.replace(&listed).map_err(|error| Error {
                message: format!("{error}. scheme.walls = \"mirror\" needs less memory"),
                ..error
            })?;
        }
        self.launch(&self.kernels.cut_cells, 0, None, scene, |_| []);
        Ok(())
    }

    /// Goes before the loads and the marching kernels, over `depth` layers of ghosts.
    pub fn start(&self, scene: Scene, inputs: StepInputs, depth: IVec3) {
        self.launch(&self.kernels.start, 0, Some(depth), scene, |tile| {
            inputs.viscosity.bindings(tile)
        });
    }

    pub fn note_moves(&mut self, rigids: &[Rigid], dt: f64, fields: &Fields) -> Result<()> {
        let frame = CellFrame::of(fields.mesh());
        let moves = rigids.iter().map(|rigid| DeviceMove::of(rigid, dt, &frame, fields.units));
        self.moves.replace(&moves.collect_vec())
    }

    /// Corrects each tile and `depth` layers of its ghosts: the whole, or the rim and then the core.
    pub fn correct(&mut self, scene: Scene, inputs: StepInputs, depth: IVec3, part: Part) {
        // The marching kernels write the core after the rim, so only the last pass has to wait.
        if !matches!(part, Part::Core(_)) {
            self.find_gifts(scene, inputs.sweeps_in_reverse(), depth);
            self.slot = self.made.sums.next_slot();
        }
        for (tile, bricks) in scene.fields.tiles.iter().zip(&self.bricks) {
            let points = scene.fields.mesh().points_near(tile.cells, depth);
            let (points, core) = match part {
                Part::Whole => (points, IndexBox::EMPTY),
                Part::Rim(core) => (points, core),
                Part::Core(core) => (points.intersect(core), IndexBox::EMPTY),
            };
            let work = BrickLaunch { slot: self.slot, mode: 0, points, core };
            let bindings = scene.bindings(tile, [self.made.sums.named("sums")]);
            self.kernels.settle.launch(tile, bricks, work, &bindings);
        }
        // The device has had only the marching kernels to get on with while the bodies moved.
        if self.bodies_move {
            scene.fields.gpu.submit();
        }
    }

    fn find_gifts(&self, scene: Scene, is_in_reverse: bool, depth: IVec3) {
        let (kernels, mesh) = (&self.kernels, scene.fields.mesh());
        // Each pass covers the layers that those after it read.
        let run = |kernel, mode, layers: i32| {
            self.launch(kernel, mode, Some(depth + layers * mesh.axes()), scene, |_| []);
        };
        let after_sweeps = |count: usize| 2 * count as i32 + i32::from(is_in_reverse);
        let swept = REACH + hydro::REACH_OF_SWEEPS - 1;

        run(&kernels.lagrange, 0, swept + 1);
        if self.bodies_move {
            self.launch(&kernels.cut_cells, 1, None, scene, |_| []);
        }
        for sweep in 0..mesh.dim {
            run(&kernels.sweep_faces, after_sweeps(sweep), swept);
            run(
                &kernels.sweep_cells,
                after_sweeps(sweep),
                if sweep + 1 < mesh.dim { swept } else { REACH + 1 },
            );
        }
        run(&kernels.sweep_faces, after_sweeps(mesh.dim), REACH + 1);
        run(&kernels.collect, 0, REACH);
        run(&kernels.spread, 0, 1);
        run(&kernels.settle_nodes, 0, 1);
    }

    fn launch<const N: usize>(
        &self,
        kernel: &BrickKernel,
        mode: i32,
        depth: Option<IVec3>,
        scene: Scene,
        more: impl Fn(&Tile) -> [Binding; N],
    ) {
        for (tile, bricks) in scene.fields.tiles.iter().zip(&self.bricks) {
            let own = more(tile).into_iter().chain([self.moves.named("moves")]);
            let points = scene.points(tile, depth);
            let work = BrickLaunch { slot: 0, mode, points, core: IndexBox::EMPTY };
            kernel.launch(tile, bricks, work, &scene.bindings(tile, own));
        }
    }
}

/// What every pass reads beside its bricks.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    fields: &'a Fields,
    clock: &'a Clock,
    on_device: &'a DeviceBodies,
    solid_fraction: &'a TileBuffers,
}

impl<'a> Scene<'a> {
    pub fn new(
        fields: &'a Fields,
        clock: &'a Clock,
        on_device: &'a DeviceBodies,
        fill: &'a GhostFill,
    ) -> Self {
        Self { fields, clock, on_device, solid_fraction: &fill.solid_fraction }
    }

    /// A tile with `depth` layers of its ghosts, or with all that any pass can need.
    fn points(self, tile: &Tile, depth: Option<IVec3>) -> IndexBox {
        let mesh = self.fields.mesh();
        let points = depth.map_or(tile.stored, |depth| tile.cells.grow(depth));
        mesh.clip(points, hydro::REACH_OF_SWEEPS * mesh.axes())
    }

    fn bindings(self, tile: &Tile, more: impl IntoIterator<Item = Binding>) -> Vec<Binding> {
        let own = [
            self.fields.state.named(tile, "state"),
            self.fields.spare.named(tile, "unfilled"),
            self.solid_fraction.named(tile, "solid_fraction"),
            self.clock.binding(),
        ];
        self.on_device.bindings(&own.into_iter().chain(more).collect_vec())
    }
}
