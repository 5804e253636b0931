//! The bodies' passes over the gas, as the step's stages call for them.

use super::ghost_fill::Pass;
use super::walls::Scene;
use super::{Bodies, Surface, load_layout};
use crate::error::Result;
use crate::fields::{Fields, Part, TileBuffers};
use crate::hydro::{Clock, StepInputs, Viscosity};
use crate::mesh::IndexBox;
use glam::IVec3;

impl Bodies {
    /// Not idempotent: the values in the solid are part of the state.
    pub fn fill(&mut self, fields: &Fields, clock: &Clock) -> Result<()> {
        if self.is_behind {
            self.place(fields)?;
        }
        let Self { walls, fill, on_device, footprints, frame, .. } = self;
        let launch = |pass| fill.launch(pass, fields, clock, on_device, footprints);
        let Some(walls) = walls else {
            launch(Pass::Fill);
            launch(Pass::Keep);
            return Ok(());
        };
        // The walls keep the solid fraction up to date, but only near their surface.
        let rigids = &self.roster.rigids;
        let sets_solid_fraction = walls.have_lost(rigids, frame);
        if sets_solid_fraction {
            fill.solid_fraction.clear();
        }
        launch(Pass::Save);
        launch(Pass::FillInPlace { sets_solid_fraction });
        walls.follow(rigids, Scene::new(fields, clock, on_device, fill))
    }

    /// Where the fill may have changed what the domain's sides make of the gas.
    pub fn near_sides(&self) -> &[IndexBox] {
        &self.footprints.near_sides
    }

    /// Conservative walls conserve the state as it was before the fill. Between steps, this brings
    /// that back, and a second call the fill.
    pub fn swap_fill(&self, fields: &Fields, clock: &Clock) {
        if self.walls.is_some() {
            self.launch(Pass::Swap, fields, clock);
        }
    }

    pub(super) fn launch(&self, pass: Pass, fields: &Fields, clock: &Clock) {
        self.fill.launch(pass, fields, clock, &self.on_device, &self.footprints);
    }

    /// The share of each cell that bodies fill.
    pub fn solid_fraction(&self) -> &TileBuffers {
        &self.fill.solid_fraction
    }

    /// Takes from the state, and `depth` layers of its ghosts, what the step is about to replace.
    pub fn start_walls(&self, fields: &Fields, inputs: StepInputs, depth: IVec3) {
        let scene = Scene::new(fields, inputs.clock, &self.on_device, &self.fill);
        self.walls.iter().for_each(|walls| walls.start(scene, inputs, depth));
    }

    /// Queues the loads of the step that is starting.
    pub fn measure_loads(&mut self, fields: &Fields, clock: &Clock, viscosity: &Viscosity) {
        let inputs = load_layout::inputs(
            (fields, clock, viscosity),
            &self.on_device,
            (self.walls.as_ref(), &self.fill),
        );
        let tables = self.walls.as_ref().map_or(&self.footprints.read, |walls| &walls.loaded);
        self.loads.measure(fields, tables, &inputs);
        if self.any_moves {
            self.loads.request();
        }
        self.surfaces.iter_mut().for_each(|surfaces| surfaces.measure(fields, &inputs));
    }

    /// Measures the surfaces in the state that a run starts from, after the `earlier` ones of its
    /// checkpoint. Every rank must call this.
    pub fn start_surfaces(
        &mut self,
        earlier: Vec<Surface>,
        gas: (&Fields, &Clock, &Viscosity),
    ) -> Result<()> {
        let Some(surfaces) = &mut self.surfaces else { return Ok(()) };
        surfaces.measure(
            gas.0,
            load_layout::inputs(gas, &self.on_device, (self.walls.as_ref(), &self.fill)),
        );
        self.troubles.warnings.extend(surfaces.note_start(earlier, &self.roster, gas.0)?);
        Ok(())
    }

    /// Corrects each tile and `depth` layers of its ghosts, once the bodies have taken the step too.
    pub fn correct_walls(&mut self, fields: &Fields, inputs: StepInputs, depth: IVec3, part: Part) {
        let scene = Scene::new(fields, inputs.clock, &self.on_device, &self.fill);
        self.walls.iter_mut().for_each(|walls| walls.correct(scene, inputs, depth, part));
    }
}
