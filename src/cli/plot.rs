//! `cloverleaf-rs plot`.

use super::say;
use crate::error::{Context, Error, Result};
use crate::output::folder::{self, Folder, Numbered};
use crate::plot::{self, Slice, View};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Arguments {
    /// A run's folder, for its last snapshot and its curves; or one snapshot, or one CSV file
    path: PathBuf,
    /// A field of the snapshots, velocity_x, velocity_y, velocity_z or schlieren; velocity is the speed
    #[arg(long = "field", value_name = "NAME")]
    fields: Vec<String>,
    /// The plane of a 3D run to draw, such as z=0.5 [default: the middle in z]
    #[arg(long, value_name = "AXIS=PLACE")]
    slice: Option<Slice>,
    /// Colour by the logarithm of the field
    #[arg(long)]
    log: bool,
    /// Draw all the run's snapshots, as a GIF
    #[arg(long)]
    animate: bool,
    /// The folder for the pictures [default: `plots` in the run's]
    #[arg(long, value_name = "DIR")]
    output: Option<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let (snapshots, tables) = sources(arguments)?;
    let output =
        arguments.output.clone().unwrap_or_else(|| Folder::of(&arguments.path).join("plots"));
    let stem = |path: &Path| path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let save = |name: String, write: &dyn Fn(&Path) -> Result<()>| {
        write(&output.join(&name)).map(|()| say(&output.join(&name).display().to_string()))
    };
    if let Some(last) = snapshots.last() {
        let fields = if arguments.fields.is_empty() {
            &[plot::default_field(last)?][..]
        } else {
            &arguments.fields
        };
        for field in fields {
            let view = View { field, slice: arguments.slice, is_logarithmic: arguments.log };
            if arguments.animate {
                save(format!("{view}.gif"), &|path| view.animate(&snapshots, path))?;
            } else {
                save(format!("{}_{view}.png", stem(last)), &|path| view.draw(last)?.save(path))?;
            }
        }
    }
    tables.iter().try_for_each(|table| {
        let picture = plot::curves(table)?;
        picture.map_or(Ok(()), |picture| {
            save(format!("{}.png", stem(table)), &|path| picture.save(path))
        })
    })
}

/// The snapshots and the tables to draw.
fn sources(arguments: &Arguments) -> Result<(Vec<PathBuf>, Vec<PathBuf>)> {
    let (path, folder) = (&arguments.path, Folder::of(&arguments.path));
    let (snapshots, tables) =
        if path.metadata().or_input(format_args!("cannot read {}", path.display()))?.is_dir() {
            let tables = folder::TABLES.into_iter().map(|name| folder.join(name));
            (folder.paths(Numbered::Snapshot)?, tables.filter(|table| table.exists()).collect())
        } else if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("csv")) {
            (vec![], vec![path.clone()])
        } else {
            (vec![path.clone()], vec![])
        };
    let wants_field =
        !arguments.fields.is_empty() || arguments.animate || arguments.slice.is_some();
    if snapshots.is_empty() && (wants_field || tables.is_empty()) {
        let path = path.display();
        return Err(Error::input(format!(
            "{path} holds no snapshot; a run writes them as [output] says"
        )));
    }
    Ok((snapshots, tables))
}
