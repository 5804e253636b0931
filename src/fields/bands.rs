//! Cuts a launch's layers into bands: the stretches of column that one workgroup marches.

use super::ColumnShape;
use crate::mesh::IndexBox;
use glam::IVec3;

const FEWEST_ROWS: i32 = 4;

/// How a launch covers a box but for a core.
#[derive(Clone, Copy)]
pub struct Bands {
    /// The layers in each.
    pub rows: i32,
    /// Where the first starts. That may be below the box, so that another starts with the core.
    pub start: i32,
    /// Those to launch, with the bands as y.
    pub groups: IVec3,
    /// What is left out: the workgroups that lie wholly in the core that was asked for.
    pub core: IndexBox,
}

impl Bands {
    /// Those that are soonest done by a device that runs `wave` workgroups at once.
    pub fn best(shape: ColumnShape, wave: usize, points: IndexBox, core: IndexBox) -> Self {
        let [points, core] = [points, core.intersect(points)].map(|all| shape.swap_box(all));
        let (block, most_rows) = (shape.useful_lanes(), shape.tuning.most_rows);
        let choices = (FEWEST_ROWS..=2 * most_rows)
            .map(|rows| Self::new(block.with_y(rows), points, core, shape.clips_first_band));
        // Longer columns than suit the kernel pay only if they end a small launch in one wave.
        let is_one_wave = |bands: &Self| bands.groups.as_usizevec3().element_product() <= wave;
        let choices = choices.filter(|bands| bands.rows <= most_rows || is_one_wave(bands));
        let time = |bands: &Self| bands.time(shape, wave, points);
        // A core that is left to the rim would hide no message.
        let best = choices.min_by_key(|bands| (bands.core.is_empty(), time(bands)));
        let best = best.expect("there are choices");
        Self { core: shape.swap_box(best.core), ..best }
    }

    /// In local axes, for workgroups that each store a `block`.
    fn new(block: IVec3, points: IndexBox, core: IndexBox, clips_first: bool) -> Self {
        let below = if clips_first && !core.is_empty() { core.min.y - points.min.y } else { 0 };
        let origin = points.min - IVec3::Y * (-below).rem_euclid(block.y);
        let seam_below = |point: IVec3| point - (point - origin).rem_euclid(block);
        let max = IVec3::select(core.max.cmpeq(points.max), core.max, seam_below(core.max));
        let core = IndexBox::new(seam_below(core.min + block - 1), max);
        Self {
            rows: block.y,
            start: origin.y,
            groups: (IndexBox::new(origin, points.max).size() + block - 1) / block,
            core: if core.is_empty() { IndexBox::EMPTY } else { core },
        }
    }

    /// In layers marched. A part-filled wave takes as long as a full one.
    fn time(&self, shape: ColumnShape, wave: usize, points: IndexBox) -> usize {
        let start_up = shape.apron_low.y + shape.apron_high.y + 1;
        let column = (start_up + self.rows) as usize;
        let block = shape.useful_lanes().with_y(self.rows);
        let across = |groups: IVec3| groups.x as usize * groups.z as usize;
        let left_out = (self.core.size() + block - 1) / block;
        if self.core.is_empty() {
            return (across(self.groups) * self.groups.y as usize).div_ceil(wave) * column;
        }
        let beside = (across(self.groups) - across(left_out)) * left_out.y as usize;
        // The bands below and above the core are mostly far shorter than the rest.
        let cap_layers = points.size().y - self.core.size().y;
        let caps =
            across(self.groups) * (cap_layers + (self.groups.y - left_out.y) * start_up) as usize;
        (beside + caps / column).div_ceil(wave) * column
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::ivec3;

    #[test]
    fn each_workgroup_lies_in_the_core_or_outside_it() {
        let points = IndexBox::new(ivec3(-3, -5, 0), ivec3(40, 50, 9));
        for (low, high, rows, clips) in
            itertools::iproduct!([0, 1, 7], [0, 2, 9], [4, 5, 30, 99], [true, false])
        {
            let asked = points.extend(-ivec3(low, low, 0), -ivec3(high, high, 0));
            let block = ivec3(6, rows, 4);
            let Bands { start, groups, core, .. } = Bands::new(block, points, asked, clips);
            assert!(clips || start == points.min.y);
            let origin = points.min.with_y(start);
            let launched = IndexBox::new(origin, origin + groups * block);
            assert_eq!(launched.intersect(points).count(), points.count());
            for stored in launched.blocks(block).map(|stored| stored.intersect(points)) {
                let is_inside = stored.intersect(asked).count() == stored.count();
                assert!(!stored.is_empty() && core.contains(stored.min) == is_inside);
                assert_eq!(
                    stored.intersect(core).count(),
                    if is_inside { stored.count() } else { 0 }
                );
            }
        }
    }
}
