//! The channels that the correction keeps at each point of its bricks.

use crate::gpu::Shader;
use crate::problem::Problem;

/// The most bodies that one cell tells apart.
const MOST_SHARES: usize = 4;

#[derive(Clone, Copy)]
enum Kind {
    Real,
    Pair,
    Makeup,
    /// Density, energy and make-up.
    Gas,
    Vector,
    /// A vector and its moment.
    Lever,
    /// Mass, energy, volume and momentum.
    Amounts,
}
use Kind::{Amounts, Gas, Lever, Makeup, Pair, Real, Vector};

type Channel = (&'static str, Kind);

const THROUGHOUT: &[Channel] = &[
    // The bodies as they now lie. Apertures are the open shares of the cell's low faces.
    ("DISTANCE", Real),
    ("NORMAL", Vector),
    ("NEAREST_BODY", Real),
    ("GAS_VOLUME", Real),
    ("APERTURES", Vector),
    // The half of the step's swept volume that comes from the walls as they now lie.
    ("SWEPT_SINCE", Real),
    // The start of the step, before the fill.
    ("IN_FRINGE", Real),
    ("OLD_GAS", Gas),
    ("OLD_VELOCITY", Vector),
    // The step, as far as it has got.
    ("STEP_GAS", Gas),
    ("STEP_VELOCITY", Vector),
    ("OLD_VOLUME", Real),
    ("CELL_ACCOUNT", Amounts),
    // What the open faces have brought in, beyond the old make-up.
    ("MAKEUP_GAINED", Makeup),
    ("NODE_ACCOUNT", Amounts),
    // The mean density of the cells that claim the node's mismatch.
    ("CLAIMED_DENSITY", Real),
    ("WEIGHT", Real),
];

const WHILE_STEPPING: &[Channel] = &[
    ("OLD_APERTURES", Vector),
    ("IMPACT", Lever),
    ("STRESS", Real),
    ("DOUBLED_MEAN", Vector),
    ("VOLUME_FLUXES", Vector),
    ("STEP_VOLUME", Real),
    ("STEP_MASSES", Pair),
    ("MASS_FLUX", Real),
    ("ENERGY_FLUX", Real),
    ("FACE_MAKEUP", Makeup),
    ("MEAN_APERTURE", Real),
    ("NODE_MASS", Real),
    ("LINK_FLUX", Real),
    ("OPEN_LINK_FLUX", Real),
    ("LINK_VELOCITY", Vector),
    ("LOSS", Real),
];

/// These take over the room of [`WHILE_STEPPING`].
const WHILE_HANDING_BACK: &[Channel] = &[
    ("PER_WEIGHT", Real),
    // The two after it are set only where it is not 0.
    ("TAKERS_PRESSURE", Real),
    ("DEBT_PER_WEIGHT", Real),
    ("REFUSED_PER_VOLUME", Real),
    ("MADE_MASS", Real),
    ("MADE_ENERGY", Real),
    ("MADE_TRACER", Real),
    ("MAKEUP_OFFERED", Makeup),
    ("GIFT", Amounts),
    ("MAKEUP_GIFT", Makeup),
    ("KICK", Vector),
];

/// As `scratch.wgsl` lays it out.
const SHARE: &[Kind] = &[Real, Real, Real, Lever];

pub struct Channels {
    dim: usize,
    parts: usize,
    shares: usize,
}

impl Channels {
    pub fn of(problem: &Problem) -> Self {
        let joined: usize = problem.fixed_solids.iter().map(|solid| solid.members.len() - 1).sum();
        // Few counts, so that problems share compiled kernels.
        let shares = if problem.bodies.len() - joined == 1 { 1 } else { MOST_SHARES };
        let parts =
            usize::from(problem.medium.has_tracer) + usize::from(problem.medium.has_several_gases);
        Self { dim: problem.mesh.dim, parts, shares }
    }

    pub fn count(&self) -> usize {
        let of_share: usize = SHARE.iter().map(|&kind| self.len(kind)).sum();
        self.first_share() + self.shares * of_share
    }

    /// Adds the constants of `scratch.wgsl`.
    pub fn include(&self, mut shader: Shader) -> Shader {
        let shared = self.room_for(THROUGHOUT);
        for (list, mut next) in
            [(THROUGHOUT, 0), (WHILE_STEPPING, shared), (WHILE_HANDING_BACK, shared)]
        {
            for &(name, kind) in list {
                shader = shader.constant(name, next);
                next += self.len(kind);
            }
        }
        shader.constant("FIRST_SHARE", self.first_share()).constant("SHARES", self.shares)
    }

    fn first_share(&self) -> usize {
        self.room_for(THROUGHOUT)
            + self.room_for(WHILE_STEPPING).max(self.room_for(WHILE_HANDING_BACK))
    }

    fn room_for(&self, list: &[Channel]) -> usize {
        list.iter().map(|&(_, kind)| self.len(kind)).sum()
    }

    fn len(&self, kind: Kind) -> usize {
        match kind {
            Real => 1,
            Pair => 2,
            Makeup => self.parts,
            Gas => 2 + self.parts,
            Vector => self.dim,
            Lever => 3 * (self.dim - 1),
            Amounts => 3 + self.dim,
        }
    }
}
