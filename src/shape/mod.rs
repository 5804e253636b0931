//! The shapes of bodies: distances, mass properties and contacts.
//!
//! Every length here is in cells, so that tolerances mean the same in any units. A 2D shape lies
//! in the plane z = 0, as a slice of a 3D one.

mod bounds;
mod compound;
mod contact;
mod distance_grid;
mod features;
mod groups;
mod mass;
mod outline;
mod overlap;
mod pairs;
mod placed;
mod points;
mod polygon;
mod stl;
mod surface;
mod thickness;
mod tree;
mod union;
mod weld;

pub use bounds::Bounds;
pub use compound::{Compound, Nearest};
pub use contact::Contact;
pub use distance_grid::DistanceGrid;
pub use groups::Groups;
pub use mass::UnitMass;
pub use pairs::{BoundsTree, PairList};
pub use placed::Placed;
pub use polygon::Polygon;
pub use surface::Surface;
pub use thickness::Thickness;
pub use union::GAP;

use glam::{DVec2, DVec3, Vec3Swizzles};
use parry3d_f64::shape::{Ball, Capsule, SharedShape, Triangle};
use std::f64::consts::PI;

/// Facets stand in for a curved surface to within this distance.
const FACET_ERROR: f64 = 0.005;
/// A polygon with more corners is sampled, since kernels visit every edge at every point.
const MOST_EXACT_CORNERS: usize = 64;

type Segment = [DVec3; 2];

/// 1 on each axis that exists. As a factor, it flattens a point of a 2D shape into its plane.
fn axes(dim: usize) -> DVec3 {
    DVec3::ONE.with_z(if dim == 2 { 0.0 } else { 1.0 })
}

pub struct Shape {
    pub dim: usize,
    /// How kernels find the distance to it.
    pub form: Form,
    pub mass: UnitMass,
    /// Without one, the shape is a capsule.
    surface: Option<Surface>,
    /// For overlaps, if the shape is convex with few faces, whose edges may cross.
    convex: Option<SharedShape>,
}

pub enum Form {
    /// All points within `radius` of a segment along x. With no length it is a ball.
    Capsule {
        half_length: f64,
        radius: f64,
    },
    /// A profile in x and y, drawn out along z. In 2D it is longer than anything reaches.
    Prism {
        profile: Profile,
        half_length: f64,
    },
    Sampled,
}

pub enum Profile {
    Disc(f64),
    Polygon(Polygon),
    /// The 2D shape to sample, unless that is the prism itself.
    Sampled(Option<Box<Shape>>),
}

impl Shape {
    pub fn capsule(dim: usize, radius: f64, length: f64) -> Self {
        let half_length = 0.5 * length;
        let convex = if length > 0.0 {
            SharedShape::capsule_x(half_length, radius)
        } else {
            SharedShape::ball(radius)
        };
        let mass = if dim == 2 {
            UnitMass::of_stadium(radius, length)
        } else {
            convex.mass_properties(1.0).into()
        };
        Self {
            dim,
            form: Form::Capsule { half_length, radius },
            mass,
            surface: None,
            convex: Some(convex),
        }
    }

    /// `length` is `None` in 2D.
    pub fn prism(polygon: Polygon, length: Option<f64>) -> Result<Self, String> {
        let half_length =
            length.map_or(outline::half_height(polygon.diagonal()), |length| 0.5 * length);
        let surface = polygon.extrude(half_length)?;
        let solid = surface.mass();
        let convex = (polygon.is_convex() && polygon.corners().len() <= MOST_EXACT_CORNERS)
            .then(|| SharedShape::convex_hull(surface.vertices()))
            .flatten();
        let profile = match polygon.corners().len() {
            ..=MOST_EXACT_CORNERS => Profile::Polygon(polygon),
            _ => Profile::Sampled(
                length.map(|_| Self::prism(polygon, None).map(Box::new)).transpose()?,
            ),
        };
        Ok(Self {
            dim: if length.is_some() { 3 } else { 2 },
            form: Form::Prism { profile, half_length },
            mass: if length.is_some() { solid } else { solid.per_depth(2.0 * half_length) },
            surface: Some(surface),
            convex,
        })
    }

    pub fn cuboid(dim: usize, size: DVec3) -> Result<Self, String> {
        let mut shape =
            Self::prism(Polygon::rectangle(size.truncate()), (dim == 3).then_some(size.z))?;
        let half = shape.own_bounds().max;
        shape.convex = Some(SharedShape::cuboid(half.x, half.y, half.z));
        Ok(shape)
    }

    pub fn cylinder(radius: f64, length: f64) -> Result<Self, String> {
        let faceted = Self::prism(
            Polygon::ellipse(DVec2::splat(radius), facets_round(radius)),
            Some(length),
        )?;
        let form = Form::Prism { profile: Profile::Disc(radius), half_length: 0.5 * length };
        Ok(Self { form, mass: UnitMass::of_cylinder(radius, length), ..faceted })
    }

    /// An ellipse in 2D.
    pub fn ellipsoid(dim: usize, radii: DVec3) -> Result<Self, String> {
        let (facets, mass) =
            (facets_round(radii.max_element()), UnitMass::of_ellipsoid(dim, radii));
        if dim == 2 {
            return Ok(Self {
                mass,
                ..Self::prism(Polygon::ellipse(radii.truncate(), 2 * facets), None)?
            });
        }
        let (mut vertices, triangles) =
            Ball::new(1.0).to_trimesh(facets.min(256), facets.min(256) / 2);
        vertices.iter_mut().for_each(|vertex| *vertex *= radii);
        Ok(Self { mass, ..Self::solid(Surface::new(vertices, triangles)?) })
    }

    /// `scale` takes the file's lengths to cells.
    pub fn from_stl(bytes: &[u8], scale: f64, dim: usize) -> Result<Self, String> {
        stl::read(bytes, scale, dim)
    }

    fn within(triangles: &[Triangle]) -> Result<Self, String> {
        Surface::of(triangles).map(Self::solid)
    }

    /// A 2D shape, from the walls of its [`outline`].
    fn within_walls(walls: &[Triangle]) -> Result<Self, String> {
        let (surface, half_length) = (Surface::of(walls)?, Bounds::of(walls).max.z);
        Ok(Self {
            dim: 2,
            form: Form::Prism { profile: Profile::Sampled(None), half_length },
            mass: outline::mass(walls),
            surface: Some(surface),
            convex: None,
        })
    }

    fn solid(surface: Surface) -> Self {
        Self {
            dim: 3,
            form: Form::Sampled,
            mass: surface.mass(),
            surface: Some(surface),
            convex: None,
        }
    }

    /// The distance to the surface, negative inside, and the outward normal there.
    pub fn distance(&self, point: DVec3) -> (f64, DVec3) {
        if let Some(surface) = &self.surface {
            return surface.distance(point);
        }
        let ([low, high], radius) = self.spine();
        let away = point - point.clamp(low, high);
        (away.length() - radius, away.normalize_or(DVec3::Y))
    }

    pub fn is_ball(&self) -> bool {
        matches!(self.form, Form::Capsule { half_length: 0.0, .. })
    }

    /// The segment and the radius of a capsule.
    fn spine(&self) -> ([DVec3; 2], f64) {
        match self.form {
            Form::Capsule { half_length, radius } => {
                ([-half_length * DVec3::X, half_length * DVec3::X], radius)
            }
            _ => ([DVec3::ZERO; 2], 0.0),
        }
    }

    /// Points whose hull, grown by the returned radius, is the shape's hull.
    pub fn corners(&self) -> (impl Iterator<Item = DVec3>, f64) {
        let (ends, radius) = self.spine();
        let ends = ends.into_iter().take(if self.surface.is_some() { 0 } else { 2 });
        let flatten = axes(self.dim);
        let vertices =
            self.surface.iter().flat_map(Surface::vertices).map(move |&vertex| vertex * flatten);
        (ends.chain(vertices), radius)
    }

    pub fn own_bounds(&self) -> Bounds {
        match &self.surface {
            Some(surface) => Bounds::round(surface.vertices().iter().copied()),
            None => Bounds::round(self.spine().0).grow(self.spine().1),
        }
    }

    /// How far the shape reaches from `center`, and how far the points do that turning moves.
    pub fn reach_from(&self, center: DVec3) -> (f64, f64) {
        let (corners, radius) = self.corners();
        let farthest = corners.map(|corner| corner.distance(center)).fold(0.0, f64::max);
        (farthest + radius, if farthest > 0.0 { farthest + radius } else { 0.0 })
    }

    pub fn thickness(&self) -> Thickness {
        let width = 2.0 * self.spine().1;
        let of_capsule = Thickness { greatest: width, least: width, thinnest_place: DVec3::ZERO };
        self.surface.as_ref().map_or(of_capsule, |surface| Thickness::of(surface, self.dim))
    }

    /// Whether kernels have no formula for it.
    pub fn is_sampled(&self) -> bool {
        matches!(self.form, Form::Sampled | Form::Prism { profile: Profile::Sampled(_), .. })
    }

    /// The outline of a 2D shape. That of a round one has its area to a part in a billion.
    fn edges(&self) -> Vec<outline::Edge> {
        if let Some(surface) = &self.surface {
            return surface
                .mesh
                .triangles()
                .filter_map(|wall| outline::edge_under(&wall))
                .collect();
        }
        let ([low, high], radius) = self.spine();
        Polygon::stadium(radius, high.x - low.x, 1 << 17).edges().map(Into::into).collect()
    }

    /// Its surface in triangles. A capsule has at most `most_round` round it, a multiple of four.
    pub fn facets(&self, most_round: u32) -> Vec<Triangle> {
        if let Some(surface) = &self.surface {
            return surface.mesh.triangles().collect();
        }
        let ([low, high], radius) = self.spine();
        let round = facets_round(radius).min(most_round);
        if self.dim == 2 {
            // In the plane they are cheap, and the wall's direction is only as good as theirs.
            let round = (4 * round).min(most_round);
            let stadium = Polygon::stadium(radius, high.x - low.x, round);
            return outline::walls_on(stadium.edges().map(Into::into), stadium.diagonal());
        }
        let (vertices, triangles) =
            Capsule::new_y(high.x, radius).to_trimesh(round.min(256), round.min(256) / 2);
        let along_x = |vertex: u32| vertices[vertex as usize].yzx();
        triangles.into_iter().map(|corners| corners.map(along_x).into()).collect()
    }
}

/// The facets that a circle needs. A multiple of four has a corner on each axis.
fn facets_round(radius: f64) -> u32 {
    ((PI * (0.5 * radius / FACET_ERROR).sqrt()) as u32).clamp(32, 1024).next_multiple_of(4)
}
