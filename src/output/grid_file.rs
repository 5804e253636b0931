//! An HDF5 file that all ranks write together, each its own boxes of global arrays.

use crate::comm::Comm;
use crate::mesh::{IndexBox, Mesh};
use hdf5::plist::dataset_transfer::{DatasetTransfer, MpioTransferMode};
use hdf5::{Dataset, File, H5Type, Hyperslab, SliceOrIndex};
use mpi::raw::AsRaw;
use ndarray::ArrayViewD;
use std::path::Path;

/// Every rank must call every method, in the same order.
pub struct GridFile<'a> {
    file: File,
    transfer: DatasetTransfer,
    mesh: &'a Mesh,
    is_root: bool,
}

impl<'a> GridFile<'a> {
    pub fn create(path: &Path, mesh: &'a Mesh, comm: &Comm) -> hdf5::Result<Self> {
        let (mut options, mut transfer) = (File::with_options(), DatasetTransfer::build());
        if let Some(world) = comm.others() {
            options.with_fapl(|access| {
                access
                    .mpio(world.as_raw(), None)
                    .all_coll_metadata_ops(true)
                    .coll_metadata_write(true)
            });
            transfer.mpio(MpioTransferMode::Collective);
        }
        Ok(Self {
            file: options.create(path)?,
            transfer: transfer.finish()?,
            mesh,
            is_root: comm.is_root(),
        })
    }

    pub fn set_attribute<T: H5Type>(&self, name: &str, value: T) -> hdf5::Result<()> {
        self.file.new_attr::<T>().create(name)?.write_scalar(&value)
    }

    /// Writes a list that every rank holds.
    pub fn write_list<T: H5Type>(&self, name: &str, values: &[T]) -> hdf5::Result<()> {
        let dataset = self.file.new_dataset::<T>().shape(values.len()).create(name)?;
        if self.is_root { dataset.write(values) } else { Ok(()) }
    }

    /// An array over `points`, slowest axis first, with a last axis if it has several `components`.
    pub fn create_array<T: H5Type>(
        &self,
        name: &str,
        points: IndexBox,
        components: usize,
    ) -> hdf5::Result<Dataset> {
        let shape: Vec<_> = self.ranges(points, components).map(|range| range.len()).collect();
        self.file.new_dataset::<T>().shape(shape).no_fill_value().create(name)
    }

    /// Writes one box of an array. A rank with nothing to write passes an empty one.
    pub fn write_box<T: H5Type>(
        &self,
        array: &Dataset,
        points: IndexBox,
        components: usize,
        values: &[T],
    ) -> hdf5::Result<()> {
        let shape: Vec<_> = self.ranges(points, components).map(|range| range.len()).collect();
        let selection = Hyperslab::from(
            self.ranges(points, components).map(SliceOrIndex::from).collect::<Vec<_>>(),
        );
        array
            .as_writer()
            .transfer(&self.transfer)
            .write_slice(ArrayViewD::from_shape(shape, values)?, selection)
    }

    pub fn close(self) -> hdf5::Result<()> {
        self.file.close()
    }

    fn ranges(
        &self,
        points: IndexBox,
        components: usize,
    ) -> impl Iterator<Item = std::ops::Range<usize>> {
        let axes = (0..self.mesh.dim).rev().map(move |axis| {
            let start = points.min[axis] as usize;
            start..start + if points.is_empty() { 0 } else { points.size()[axis] as usize }
        });
        axes.chain((components > 1).then_some(0..components))
    }
}
