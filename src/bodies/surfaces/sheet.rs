//! Where the device keeps the elements of some bodies: in boxes of a tile's cells along their walls.

use super::elements::{Address, Element};
use crate::bodies::load_layout::area_unit;
use crate::error::{Error, Result};
use crate::fields::{Fields, PatchList};
use crate::gpu::{Buffer, Download, Shader, Word};
use crate::mesh::IndexBox;
use crate::problem::Units;
use bytemuck::Zeroable;
use glam::DVec3;
use itertools::izip;
use nalgebra::Vector6;
use std::rc::Rc;

/// The reals that an element has in `surfaces.wgsl`.
#[derive(Clone, Copy)]
pub struct Channels {
    pub dim: usize,
    /// The components of a load.
    pub freedoms: &'static [usize],
    /// Whether fixed bodies keep their peak and impulse.
    pub has_exposure: bool,
}

impl Channels {
    const AREA: usize = 0;

    fn offset(self) -> usize {
        self.dim
    }

    fn stress(self) -> usize {
        2 * self.dim
    }

    /// The first of those that depend on whether the body moves.
    fn rest(self) -> usize {
        self.stress() + 1
    }

    pub fn count(self, moves: bool) -> usize {
        self.rest() + if moves { self.freedoms.len() } else { 3 * usize::from(self.has_exposure) }
    }

    pub fn include(self, shader: Shader) -> Shader {
        shader
            .constant("AREA", Self::AREA)
            .constant("OFFSET", self.offset())
            .constant("STRESS_OF_ELEMENT", self.stress())
            .constant("YIELDING", self.rest())
            .constant("EXPOSURE", self.rest())
            .constant("KEEPS_EXPOSURE", self.has_exposure)
    }
}

fn units_of_exposure(units: Units) -> [f64; 3] {
    [1.0, units.time(), units.time()].map(|time| time * units.pressure())
}

/// A box of cells along one body's wall, or under its base.
#[derive(Clone, Copy)]
pub struct ElementBox {
    pub cells: IndexBox,
    pub body: usize,
    pub is_base: bool,
    /// Where its values start.
    pub first: usize,
}

/// What the host knows of a body that the device did not, when it measured the surface.
pub struct Hindsight {
    pub reference_pressure: f64,
    pub acceleration: Option<Vector6<f64>>,
}

#[derive(Clone)]
pub struct Sheet {
    boxes: Rc<[ElementBox]>,
    len: usize,
    pub values: Rc<Buffer<Word>>,
}

impl Sheet {
    /// For the flat buffer of `list`. It takes over the memory of an `earlier` one, if that will do.
    pub fn new(
        fields: &Fields,
        boxes: Vec<ElementBox>,
        list: &PatchList,
        earlier: Option<&Self>,
    ) -> Result<Self> {
        let (gpu, len) = (&fields.gpu, list.values());
        let room = len + earlier.map_or(0, |_| len / 4);
        let bytes = (room * gpu.precision().bytes()) as u64;
        if bytes > gpu.adapter().info.largest_binding.min(u32::MAX.into()) {
            return Err(Error::input(
                "the bodies' surfaces do not fit one buffer of the device; use more parallel.tiles",
            ));
        }
        let values = match earlier.filter(|earlier| earlier.values.len() >= gpu.words_for(len)) {
            Some(earlier) => earlier.values.clone(),
            None => Rc::new(gpu.reals(room)?),
        };
        Ok(Self { boxes: boxes.into(), len, values })
    }

    /// Gives it the exposure that these `elements` have, which are in order.
    pub fn restore(
        &mut self,
        elements: &[Element],
        fields: &Fields,
        channels: Channels,
    ) -> Result<()> {
        let mut values = vec![0.0; self.len];
        for &ElementBox { cells, body, is_base, first } in &*self.boxes {
            for (index, cell) in cells.points().enumerate() {
                let address = Address::new(body, cell, is_base);
                let Ok(place) = elements.binary_search_by_key(&address, |element| element.address)
                else {
                    continue;
                };
                let parts = izip!(
                    channels.rest()..,
                    elements[place].exposure,
                    units_of_exposure(fields.units)
                );
                for (channel, value, unit) in parts {
                    values[first + channel * cells.count() + index] = value / unit;
                }
            }
        }
        self.values =
            Rc::new(Buffer::holding(&fields.gpu, &fields.gpu.encode_reals(&values, 1.0))?);
        Ok(())
    }

    fn download(&self, fields: &Fields) -> Result<Vec<f64>> {
        let (gpu, words) = (&fields.gpu, fields.gpu.words_for(self.len));
        let words = Download::new(gpu, words)?.fetch(&self.values, words)?;
        Ok(gpu.decode_reals(&words, self.len, 1.0))
    }

    /// Those that are hidden, but have met something, have no area.
    pub fn elements(
        &self,
        fields: &Fields,
        channels: Channels,
        hindsight: impl Fn(usize) -> Hindsight,
    ) -> Result<Vec<Element>> {
        let (mesh, units, width) = (fields.mesh(), fields.units, fields.mesh().greatest_width());
        let (values, mut elements) = (self.download(fields)?, Vec::new());
        for &ElementBox { cells, body, is_base, first } in &*self.boxes {
            let Hindsight { reference_pressure, acceleration } = hindsight(body);
            for (index, cell) in cells.points().enumerate() {
                let value = |channel: usize| values[first + channel * cells.count() + index];
                let vector = |channel: usize| {
                    let component =
                        |axis| if axis < mesh.dim { value(channel + axis) } else { 0.0 };
                    DVec3::from_array(std::array::from_fn(component))
                };
                let (address, mut exposure) = (Address::new(body, cell, is_base), [0.0; 3]);
                if channels.has_exposure && acceleration.is_none() {
                    let unit = units_of_exposure(units);
                    exposure =
                        std::array::from_fn(|part| value(channels.rest() + part) * unit[part]);
                }
                if vector(Channels::AREA) == DVec3::ZERO {
                    let hidden = Element { address, exposure, ..Element::zeroed() };
                    elements.extend((exposure != [0.0; 3]).then_some(hidden));
                    continue;
                }
                // The pressure on the wall is that at the probe, less what accelerates the layer between.
                let for_layer = acceleration.map_or(0.0, |acceleration| {
                    let parts = channels.freedoms.iter().zip(channels.rest()..);
                    let arm = |freedom| if freedom < 3 { 1.0 } else { width };
                    parts.map(|(&f, channel)| value(channel) * arm(f) * acceleration[f]).sum()
                });
                let stress = value(channels.stress()) * units.pressure();
                let middle = mesh.cell_center(cell) * mesh.axes().as_dvec3();
                elements.push(Element {
                    address,
                    position: middle + vector(channels.offset()) * width,
                    area: DVec3::ZERO - vector(Channels::AREA) * area_unit(mesh),
                    pressure: reference_pressure + (stress - for_layer * units.density * width),
                    exposure,
                });
            }
        }
        Ok(elements)
    }
}
