//! Reads an STL file as a closed surface that faces outwards.

use super::Surface;
use super::soup::{orient, weld};
use glam::Vec3;
use itertools::Itertools;

const HEADER_BYTES: usize = 80;

pub fn read(bytes: &[u8], scale: f64) -> Result<Surface, String> {
    let mut canonical = std::io::Cursor::new(canonical_form(bytes)?);
    let facets =
        stl_io::create_stl_reader(&mut canonical).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let facets = facets.map_err(|error| match error.kind() {
        std::io::ErrorKind::UnexpectedEof => "it is cut short, or is not an STL file".to_owned(),
        _ => format!("it is not a valid STL file: {error}"),
    })?;
    let corners = facets
        .iter()
        .flat_map(|facet| facet.vertices)
        .map(|vertex| scale * Vec3::from(vertex.0).as_dvec3());
    let corners = corners.collect_vec();
    if !corners.iter().all(|corner| corner.is_finite()) {
        return Err("it has a vertex that is not a number".to_owned());
    }
    let (vertices, mut triangles) = weld(&corners);
    if triangles.is_empty() {
        return Err("it has no triangles".to_owned());
    }
    orient(&vertices, &mut triangles)?;
    Surface::new(vertices, triangles)
}

/// The reader takes any file that starts with `solid` for text, and stops after its first solid.
fn canonical_form(bytes: &[u8]) -> Result<Vec<u8>, String> {
    let text = encoding_rs::UTF_8.decode(bytes).0.to_lowercase();
    if text.trim().is_empty() {
        return Err("it is empty".to_owned());
    }
    // A binary file's count of triangles alone has a zero byte.
    if text.contains('\0') || !text.trim_start().starts_with("solid") {
        return Ok([&[0; HEADER_BYTES], bytes.get(HEADER_BYTES..).unwrap_or_default()].concat());
    }
    let lines = text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty());
    if !lines.clone().next_back().is_some_and(|last| last.starts_with("endsolid")) {
        return Err("it is cut short: the last line is not `endsolid`".to_owned());
    }
    let mut facets =
        lines.filter(|line| !line.starts_with("solid") && !line.starts_with("endsolid"));
    Ok(format!("solid all\n{}\nendsolid all\n", facets.join("\n")).into_bytes())
}
