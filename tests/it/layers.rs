//! Imports run one way: between the top-level modules, and between any two files. Test code is exempt.
//!
//! A file imports another if it uses an item that the other defines, whichever re-exports or globs the path goes
//! through. A `mod` declaration or a `pub use` alone is not a use, and method calls are not resolved.
//!
//! A module and its own submodules count as one unit: `study/mod.rs` may define the `Setup` that `study/it.rs` takes and
//! also list `it::run`. Any other two files, such as two submodules of one module, must not import each other.

mod graph;
mod scan;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use graph::ImportGraph;

/// The top-level modules, from left to right. Those of one layer may import each other, but not in a cycle.
const LAYERS: &[&[&str]] = &[
    &["error"],
    &["context", "document", "files", "parallel", "process"],
    &["learn", "score"],
    &["corpus"],
    &["analyse"],
    &["resolve"],
    &["inject"],
    &["task"],
    &["stats"],
    &["report", "view"],
    &["experiment", "stream"],
    &["train", "study", "tables"],
    &["cli"],
];

/// For each top-level module, the others that it names, each with the first module within it that does.
type LayerImports = BTreeMap<String, BTreeMap<String, String>>;

fn build_graph(source_directory: &Path) -> ImportGraph {
    ImportGraph::build(&|module| {
        let path = source_directory.join(module);
        fs::read_to_string(path.with_extension("rs")).or_else(|_| fs::read_to_string(path.join("mod.rs"))).unwrap()
    })
}

/// Builds the graph of a crate whose `files` are pairs of a module path and its source.
fn build_test_graph(files: &[(&str, &str)]) -> ImportGraph {
    ImportGraph::build(&|module| files.iter().find(|file| file.0 == module).expect(module).1.to_owned())
}

fn collect_layer_imports(graph: &ImportGraph) -> LayerImports {
    let mut imports: LayerImports =
        graph.list_top_level_modules().into_iter().map(|name| (name.to_owned(), BTreeMap::new())).collect();
    for (importer, imported) in graph.list_module_imports() {
        if let Some((from, to)) = importer.first().zip(imported.first()).filter(|(from, to)| from != to) {
            imports.get_mut(from).unwrap().entry(to.clone()).or_insert_with(|| importer.join("::"));
        }
    }
    imports
}

fn is_in_cycle(imports: &LayerImports, module: &String) -> bool {
    let (mut reached, mut pending) = (BTreeSet::new(), vec![module]);
    while let Some(next) = pending.pop() {
        pending.extend(imports[next].keys().filter(|&other| reached.insert(other)));
    }
    reached.contains(module)
}

fn find_layer_violations(graph: &ImportGraph) -> Vec<String> {
    let find_layer = |module: &str| LAYERS.iter().position(|layer| layer.contains(&module));
    let (imports, mut violations) = (collect_layer_imports(graph), Vec::new());
    for (module, imported) in &imports {
        let Some(layer) = find_layer(module) else {
            violations.push(format!("{module} is in no layer"));
            continue;
        };
        let later = imported.iter().filter(|(other, _)| find_layer(other).is_none_or(|other| other > layer));
        violations.extend(later.map(|(other, importer)| format!("{importer} imports {other}")));
        violations.extend(is_in_cycle(&imports, module).then(|| format!("{module} is in a cycle")));
    }
    violations
}

fn find_mutual_imports(graph: &ImportGraph) -> Vec<String> {
    let imports = graph.list_file_imports();
    let pairs = imports.iter().filter(|((first, second), _)| first < second && !second.starts_with(first));
    pairs
        .filter_map(|((first, second), path)| {
            let reverse_path = imports.get(&(second.clone(), first.clone()))?;
            Some(format!("{} uses {path}, and {} uses {reverse_path}", first.join("/"), second.join("/")))
        })
        .collect()
}

#[test]
fn top_level_modules_import_no_later_layer_and_form_no_cycle() {
    let graph = build_graph("src".as_ref());
    assert_eq!(graph.list_top_level_modules(), BTreeSet::from_iter(LAYERS.concat()), "LAYERS must list every module");
    assert!(collect_layer_imports(&graph)["experiment"].contains_key("task"));
    assert_eq!(find_layer_violations(&graph), [""; 0]);
}

#[test]
fn no_two_files_import_each_other() {
    for source_directory in ["src", "crates/encoders/src"] {
        let graph = build_graph(source_directory.as_ref());
        assert!(!graph.list_file_imports().is_empty(), "no imports were found in {source_directory}");
        assert_eq!(find_mutual_imports(&graph), [""; 0], "in {source_directory}");
    }
}

/// Returns the layer violations of a crate in which `resolve::mars` has this `code`.
fn check_mars_layers(code: &str) -> Vec<String> {
    find_layer_violations(&build_test_graph(&[
        (
            "lib",
            "mod resolve; mod task { pub trait Task {} } mod document {} mod error { pub enum Error {} } pub use error::Error; pub use task::Task;",
        ),
        ("resolve", "pub mod mars; #[cfg(test)] mod tests;"),
        ("resolve/mars", code),
    ]))
}

#[test]
fn layer_check_with_any_path_to_a_later_layer_reports_it() {
    for code in [
        "use crate::task::Task;",
        "use crate::Task;",
        "pub use crate::{Error, document::{Chains, Span}, task::{self, Task}};",
        "fn name() -> String { format!(\"{}\", crate::task::ALL.len()) }",
        "use super::super::task;",
        "use super::{Resolver, super::{task as other}};",
        "macro_rules! all { () => { $crate::task::ALL } }",
        "#[cfg(test)] use crate::cli; #[cfg(not(test))] use crate::task;",
        "use crate::*; fn run(task: &dyn Task) {}",
        "use crate as root; fn run(task: &dyn root::task::Task) {}",
    ] {
        assert_eq!(check_mars_layers(code), ["resolve::mars imports task"], "{code}");
    }
    assert_eq!(
        check_mars_layers("mod inner { use super::super::super::task; }"),
        ["resolve::mars::inner imports task"]
    );
}

#[test]
fn layer_check_ignores_tests_comments_strings_and_equal_names() {
    let code = "/// [`crate::task`]
        use super::task;
        use crate::{Error, document::task};
        pub(crate) const TEXT: &str = \"crate::task\";
        #[cfg(test)] mod tests { use crate::task; }";
    assert_eq!(check_mars_layers(code), [""; 0]);
}

#[test]
fn layer_check_with_a_cycle_or_an_unlisted_module_reports_it() {
    let source =
        "mod train { use crate::tables; } mod study { use crate::train; } mod tables { use crate::study; } mod new {}";
    let expected = ["new is in no layer", "study is in a cycle", "tables is in a cycle", "train is in a cycle"];
    assert_eq!(find_layer_violations(&build_test_graph(&[("lib", source)])), expected);
}

/// Returns the mutual imports of a crate in which `stage/writer` uses `stage/reader`, and the reader also has `code`.
fn check_reader_imports(code: &str) -> Vec<String> {
    find_mutual_imports(&build_test_graph(&[
        ("lib", "mod stage; pub use stage::Writer as Output;"),
        (
            "stage",
            "mod reader; mod writer; pub use reader::*; pub use writer::{Writer, writer}; pub struct Shared(Reader);",
        ),
        ("stage/writer", "use super::Reader; pub struct Writer; pub fn writer() {} mod inline { pub struct Inner; }"),
        ("stage/reader", &format!("pub struct Reader; {code}")),
    ]))
}

#[test]
fn file_check_with_any_path_to_the_importing_file_reports_the_pair() {
    for code in [
        "use super::writer::Writer;",
        "use super::Writer;",
        "use crate::Output;",
        "use super::writer::inline::Inner;",
        "fn copy() { crate::stage::writer() }",
        "use super::writer::{self as output}; fn copy(_: output::Writer) {}",
        "use super::*; static ALL: &'static Writer = todo!();",
        "mod inline { fn copy() { use super::super::Writer; } }",
    ] {
        let pairs = check_reader_imports(code);
        assert!(
            matches!(&pairs[..], [pair] if pair.ends_with("and stage/writer uses super::Reader")),
            "{code}: {pairs:?}"
        );
    }
}

#[test]
fn file_check_ignores_parents_tests_variables_and_other_crates() {
    for code in [
        "use super::Shared;",
        "#[cfg(test)] mod tests { use super::super::Writer; }",
        "use super::*; fn copy(writer: u8) { Reader.writer(writer) }",
        "use super::*; use csv::Writer; fn copy(_: Writer) {}",
    ] {
        assert_eq!(check_reader_imports(code), [""; 0], "{code}");
    }
}
