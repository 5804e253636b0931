//! `snapshots.xmf`, which shows the snapshots to ParaView and VisIt as one series in time.

use super::folder::{self, Folder};
use super::stored_snapshot::{StoredField, StoredSnapshot};
use crate::error::Result;
use crate::mesh::AXIS_NAMES;
use itertools::Itertools;

/// No text in it comes from the user, so none needs escaping.
#[derive(Default)]
pub struct Series {
    grids: Vec<String>,
    /// How many of them the file has, once that is known.
    written: Option<usize>,
}

impl Series {
    pub fn push(&mut self, snapshot: &StoredSnapshot) {
        self.grids.push(grid(snapshot));
    }

    /// The file is written whole, so a long series may lag by up to a hundredth.
    pub fn keep_up(&mut self, folder: &Folder) -> Result<()> {
        let lag = self.grids.len() - self.written.unwrap_or(0);
        if 100 * lag < self.grids.len() { Ok(()) } else { self.write(folder) }
    }

    pub fn write(&mut self, folder: &Folder) -> Result<()> {
        match self.grids.len() {
            count if self.written == Some(count) => {}
            0 => folder.remove(folder::SERIES)?,
            _ => folder.replace(folder::SERIES, self.document().as_bytes())?,
        }
        self.written = Some(self.grids.len());
        Ok(())
    }

    fn document(&self) -> String {
        format!(
            "<?xml version=\"1.0\"?>\n<Xdmf Version=\"2.0\">\n<Domain>\n\
             <Grid Name=\"snapshots\" GridType=\"Collection\" CollectionType=\"Temporal\">\n\
             {}</Grid>\n</Domain>\n</Xdmf>\n",
            self.grids.concat(),
        )
    }
}

fn data_item(snapshot: &StoredSnapshot, dataset: &str, shape: &[usize], bytes: usize) -> String {
    format!(
        r#"<DataItem Dimensions="{}" NumberType="Float" Precision="{bytes}" Format="HDF">{}:/{dataset}</DataItem>"#,
        shape.iter().format(" "),
        snapshot.path.file_name().unwrap_or_default().display(),
    )
}

fn grid(snapshot: &StoredSnapshot) -> String {
    let StoredSnapshot { time, nodes, fields, .. } = snapshot;
    let coordinates = nodes.iter().zip(AXIS_NAMES).map(|(nodes, axis)| {
        data_item(snapshot, &format!("mesh/{axis}"), &[nodes.len()], size_of::<f64>())
    });
    format!(
        "<Grid Name=\"gas\" GridType=\"Uniform\">\n  <Time Value=\"{time:?}\"/>\n  \
         <Topology TopologyType=\"{}DRectMesh\" Dimensions=\"{}\"/>\n  \
         <Geometry GeometryType=\"{}\">\n    {}\n  </Geometry>\n{}</Grid>\n",
        nodes.len(),
        nodes.iter().rev().map(Vec::len).format(" "),
        &"VXVYVZ"[..2 * nodes.len()],
        coordinates.format("\n    "),
        fields.iter().map(|field| attribute(snapshot, field)).format(""),
    )
}

fn attribute(snapshot: &StoredSnapshot, field: &StoredField) -> String {
    let name = &field.name;
    format!(
        "  <Attribute Name=\"{name}\" AttributeType=\"{}\" Center=\"{}\">\n    {}\n  </Attribute>\n",
        if field.is_vector { "Vector" } else { "Scalar" },
        if field.is_on_nodes { "Node" } else { "Cell" },
        data_item(snapshot, &format!("fields/{name}"), &field.shape, field.value_bytes),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_series_lags_by_less_than_a_hundredth_until_its_end() {
        let place = tempfile::tempdir().unwrap();
        let (folder, mut series) = (Folder(place.path().to_owned()), Series::default());
        let listed =
            || std::fs::read_to_string(folder.join(folder::SERIES)).unwrap().matches('#').count();
        let lags = (1..=301).map(|count| {
            series.grids.push("#".to_owned());
            series.keep_up(&folder).unwrap();
            count - listed()
        });
        let lags = lags.collect_vec();
        assert_eq!(
            lags.chunks(100).map(|lags| *lags.iter().max().unwrap()).collect_vec()[..3],
            [0, 1, 2]
        );
        series.grids.push("#".to_owned());
        series.write(&folder).unwrap();
        assert_eq!(listed(), 302);
    }
}
