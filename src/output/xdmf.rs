//! `snapshots.xmf`, which shows the snapshots to ParaView and VisIt as one series in time.

use super::folder::{self, Folder};
use crate::error::Result;
use crate::mesh::{AXIS_NAMES, Mesh};
use crate::problem::{Problem, Quantity};
use itertools::Itertools;

/// No text in it comes from the user, so none needs escaping.
#[derive(Default)]
pub struct Series {
    grids: String,
}

impl Series {
    pub fn append(
        &mut self,
        folder: &Folder,
        problem: &Problem,
        file: &str,
        time: f64,
    ) -> Result<()> {
        self.grids += &grid(problem, file, time);
        let document = format!(
            "<?xml version=\"1.0\"?>\n<Xdmf Version=\"2.0\">\n<Domain>\n\
             <Grid Name=\"snapshots\" GridType=\"Collection\" CollectionType=\"Temporal\">\n\
             {}</Grid>\n</Domain>\n</Xdmf>\n",
            self.grids,
        );
        folder.replace(folder::SERIES, document.as_bytes())
    }
}

/// Counts on each axis, slowest first.
fn dimensions(mesh: &Mesh, on_nodes: bool) -> String {
    mesh.trim(mesh.cells + i32::from(on_nodes)).iter().rev().join(" ")
}

fn data_item(dimensions: &str, file: &str, dataset: &str) -> String {
    format!(
        r#"<DataItem Dimensions="{dimensions}" NumberType="Float" Precision="8" Format="HDF">{file}:/{dataset}</DataItem>"#
    )
}

fn grid(problem: &Problem, file: &str, time: f64) -> String {
    let mesh = &problem.mesh;
    let coordinates = (0..mesh.dim).map(|axis| {
        data_item(&(mesh.cells[axis] + 1).to_string(), file, &format!("mesh/{}", AXIS_NAMES[axis]))
    });
    format!(
        "<Grid Name=\"gas\" GridType=\"Uniform\">\n  <Time Value=\"{time:?}\"/>\n  \
         <Topology TopologyType=\"{}DRectMesh\" Dimensions=\"{}\"/>\n  \
         <Geometry GeometryType=\"{}\">\n    {}\n  </Geometry>\n{}</Grid>\n",
        mesh.dim,
        dimensions(mesh, true),
        &"VXVYVZ"[..2 * mesh.dim],
        coordinates.format("\n    "),
        problem.output.fields.iter().map(|&quantity| attribute(mesh, file, quantity)).format(""),
    )
}

fn attribute(mesh: &Mesh, file: &str, quantity: Quantity) -> String {
    let (name, points) = (quantity.name(), dimensions(mesh, quantity.is_on_nodes()));
    let center = if quantity.is_on_nodes() { "Node" } else { "Cell" };
    let (kind, last_axis) =
        if quantity.components() == 1 { ("Scalar", "") } else { ("Vector", " 3") };
    format!(
        "  <Attribute Name=\"{name}\" AttributeType=\"{kind}\" Center=\"{center}\">\n    {}\n  </Attribute>\n",
        data_item(&(points + last_axis), file, &format!("fields/{name}")),
    )
}
