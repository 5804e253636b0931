//! `cloverleaf-rs plot`.

use super::{say, scaling};
use crate::error::{Context, Error, Result};
use crate::output::StoredSnapshot;
use crate::output::folder::{self, Folder, Numbered};
use crate::plot::{self, Cut, View};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Arguments {
    /// A run's folder, for its last snapshot and its curves; or one snapshot, or one CSV file; or several files of `bench --json`
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// A field of the snapshots, velocity_x, velocity_y, velocity_z or schlieren; velocity is the speed
    #[arg(long = "field", value_name = "NAME")]
    fields: Vec<String>,
    /// The plane of a 3D run to draw, such as z=0.5 [default: the middle in z]
    #[arg(long, value_name = "AXIS=PLACE")]
    slice: Option<Cut>,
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

impl Arguments {
    fn wants_field(&self) -> bool {
        !self.fields.is_empty() || self.animate || self.slice.is_some()
    }
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let path = &arguments.paths[0];
    let output = arguments.output.clone().unwrap_or_else(|| Folder::of(path).join("plots"));
    if arguments.paths.len() > 1 || path.is_file() && has_extension(path, "json") {
        if arguments.wants_field() || arguments.log {
            return Err(Error::input(
                "--field, --slice, --log and --animate need one run's folder, or one snapshot",
            ));
        }
        return scaling::show(&arguments.paths, &output.join("scaling.png"));
    }
    let (snapshots, tables) = sources(path, arguments.wants_field())?;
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
        let snapshot = StoredSnapshot::open(last)?;
        for surface in snapshot.surfaces.iter().filter(|_| snapshot.nodes.len() == 2) {
            if let Some(picture) = plot::along_surface(surface, &snapshot)? {
                let name = format!("{}_surface_{}.png", stem(last), surface.name);
                save(name, &|path| picture.save(path))?;
            }
        }
    }
    let summary = path.join(folder::SUMMARY);
    if summary.is_file()
        && let Some(picture) = plot::along_lines(&summary)?
    {
        save("lines.png".to_owned(), &|path| picture.save(path))?;
    }
    tables.iter().try_for_each(|table| {
        let picture = plot::curves(table)?;
        picture.map_or(Ok(()), |picture| {
            save(format!("{}.png", stem(table)), &|path| picture.save(path))
        })
    })
}

/// The snapshots and the tables to draw.
fn sources(path: &Path, wants_field: bool) -> Result<(Vec<PathBuf>, Vec<PathBuf>)> {
    let folder = Folder::of(path);
    let (snapshots, tables) =
        if path.metadata().or_input(format_args!("cannot read {}", path.display()))?.is_dir() {
            let tables = folder::TABLES.into_iter().map(|name| folder.join(name));
            (folder.paths(Numbered::Snapshot)?, tables.filter(|table| table.exists()).collect())
        } else if has_extension(path, "csv") {
            (vec![], vec![path.to_owned()])
        } else {
            (vec![path.to_owned()], vec![])
        };

    if snapshots.is_empty() && (wants_field || tables.is_empty()) {
        let hint = match folder.slice_names()?.iter().min() {
            Some(name) => format!("its slices do, such as {}", folder.of_slice(name).0.display()),
            None => "a run writes them as [output] says".to_owned(),
        };
        return Err(Error::input(format!("{} holds no snapshot; {hint}", path.display())));
    }
    Ok((snapshots, tables))
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}
