//! Fixed bodies, which are checked last, as the solids that they make together.

use super::{Reader, placement, thickness};
use crate::deck::resolve::scope::{Checked, Scope};
use crate::problem::FixedSolid;

impl Reader<'_> {
    /// Checks a group of fixed bodies, and returns it unless kernels take them one by one.
    pub(super) fn fixed_solid(
        &mut self,
        root: &Scope,
        members: Vec<usize>,
    ) -> Checked<Option<FixedSolid>> {
        let (solid, frame, bodies) = (FixedSolid { members }, &self.frame, &self.scene.bodies);
        let (first, others) = (&bodies[solid.members[0]], solid.members.len() - 1);
        let subject = match others {
            0 => format!("`{}`", first.name),
            1 => format!("`{}`, joined to `{}`,", first.name, bodies[solid.members[1]].name),
            _ => format!("`{}`, joined to {others} more bodies,", first.name),
        };
        let is_too_large = frame.dim == 3 && others >= FixedSolid::MOST_MEMBERS;
        if is_too_large {
            self.wall_warnings.push(format!(
                "{subject} has too many parts to be one solid: they feel pressure on their hidden \
                 faces, and their seams make waves"
            ));
        }
        let is_joined = others > 0 && !is_too_large;
        let is_tabulated =
            is_joined || (others == 0 && first.shape.is_sampled() && !first.is_in_cloud);

        let scope =
            if first.is_in_cloud { root.at("cloud") } else { root.at("body").at(solid.members[0]) };
        if is_joined {
            placement::check_room(&solid, bodies, frame)
                .map_err(|cause| scope.fault(format!("{subject} {cause}")))?;
        }

        // Single bodies come first, and a cloud's shape has been checked.
        let singles = solid.members.iter().map(|&member| &bodies[member]);
        let singles = singles.take_while(|body| !body.is_in_cloud);
        let mut verdicts = singles.map(|body| thickness::of_body(body, frame, self.walls));
        if let Some(own) = verdicts.find(|verdict| *verdict != Ok(None)) {
            let verdict = if is_joined {
                thickness::of_solid(&solid, bodies, frame, self.walls)
            } else {
                own
            };
            self.heed(verdict, &scope, &subject)?;
        }
        Ok(is_tabulated.then_some(solid))
    }
}
