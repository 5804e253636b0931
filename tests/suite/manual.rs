//! The manual's commands and decks work, and it leaves nothing out.

use crate::support::{Run, binary, repository};
use std::path::{Path, PathBuf};
use std::process::Command;

fn pages() -> Vec<PathBuf> {
    let docs = std::fs::read_dir(repository("docs")).unwrap().map(|entry| entry.unwrap().path());
    docs.filter(|path| path.is_file()).chain([repository("README.md")]).collect()
}

fn text(page: impl AsRef<Path>) -> String {
    std::fs::read_to_string(repository("").join(page)).unwrap()
}

/// The language and the text of each fenced block.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
}

#[track_caller]
fn succeed(program: impl AsRef<Path>, script: &str, folder: &Path) {
    let programs = binary().parent().unwrap().display().to_string();
    let output = Command::new(program.as_ref())
        .args(["-c", script])
        .env("PATH", format!("{programs}:{}", std::env::var("PATH").unwrap()))
        .current_dir(folder)
        .output()
        .unwrap();
    assert!(output.status.success(), "{script}{}", String::from_utf8_lossy(&output.stderr));
}

/// Follows a page from top to bottom. A deck's first line names the file to save it as.
fn follow(page: &Path) {
    let folder = tempfile::tempdir().unwrap();
    let shell = |script: &str| succeed("bash", &format!("set -e\n{script}"), folder.path());
    for (language, block) in blocks(&text(page)) {
        match language {
            "toml" => {
                let name = block.lines().next().unwrap().strip_prefix("# ").unwrap();
                std::fs::write(folder.path().join(name), block).unwrap();
            }
            "sh" => shell(block),
            "python" => succeed(repository("target/python/bin/python"), block, folder.path()),
            // These need a GPU or a cluster. Asking for help still refuses an unknown flag.
            "bash" => (block.lines().filter_map(|line| line.split_once("cloverleaf-rs ")))
                .map(|(_, arguments)| arguments.split('#').next().unwrap())
                .for_each(|arguments| shell(&format!("cloverleaf-rs {arguments} --help"))),
            _ => {}
        }
    }
}

#[test]
fn every_page_can_be_followed_with_h5py_installed() {
    pages().iter().for_each(|page| follow(page));
}

#[test]
fn every_link_leads_somewhere() {
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.replace(|c: char| !c.is_alphanumeric() && c != '-', "")
    };
    for page in pages() {
        for link in text(&page).split("](").skip(1).map(|rest| rest.split(')').next().unwrap()) {
            let (file, part) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_part = || text(&target).lines().any(|line| anchor(line) == part);
            assert!(target.exists() && (part.is_empty() || has_part()), "{page:?}: {link}");
        }
    }
}

#[test]
fn the_reference_has_every_key_of_a_deck() {
    let schema = Run::command_line(&["schema"]).finish().stdout;
    let (schema, reference) =
        (serde_json::from_str::<serde_json::Value>(&schema).unwrap(), text("docs/deck.md"));
    let tables = schema["definitions"].as_object().unwrap().values();
    let keys: Vec<_> =
        tables.filter_map(|table| table["properties"].as_object()).flat_map(|t| t.keys()).collect();
    assert!(keys.len() > 100);
    for key in keys {
        assert!(reference.contains(&format!("`{key}`")), "{key} is not in the reference");
    }
}
