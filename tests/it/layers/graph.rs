//! Resolves each path in a crate to the module that defines it, through re-exports and globs.

use std::collections::{BTreeMap, BTreeSet};

use super::scan::{PathSegments, ScannedModule, SourceReader, scan_crate};

pub(super) struct ImportGraph {
    modules: BTreeMap<PathSegments, ScannedModule>,
}

/// The target of a path: a module, or an item that the module defines.
struct PathTarget {
    module_path: PathSegments,
    is_item: bool,
}

/// The lookups in progress, as pairs of module and name. Globs can import each other.
type LookupStack = Vec<(PathSegments, String)>;

impl ImportGraph {
    pub(super) fn build(read_source: SourceReader) -> Self {
        Self { modules: scan_crate(read_source) }
    }

    pub(super) fn list_top_level_modules(&self) -> BTreeSet<&str> {
        self.modules.keys().filter_map(|path| path.first()).map(String::as_str).collect()
    }

    /// Returns a pair for each module and each other module that it names in any way, including by a re-export.
    pub(super) fn list_module_imports(&self) -> BTreeSet<(PathSegments, PathSegments)> {
        let mut imports = BTreeSet::new();
        for (module_path, module) in &self.modules {
            let paths = module.used_paths.iter().chain(module.bindings.iter().map(|(_, path)| path));
            let targets = paths.filter_map(|path| self.resolve_path(module_path, path, false, &mut Vec::new()));
            imports.extend(targets.map(|target| (module_path.clone(), target.module_path)));
        }
        imports
    }

    /// Returns a pair for each file and each other file that defines an item that it uses, with one such path. A `mod`
    /// declaration or a re-export is not a use. A file is identified by the path of its module.
    pub(super) fn list_file_imports(&self) -> BTreeMap<(PathSegments, PathSegments), String> {
        let mut imports = BTreeMap::new();
        for (module_path, module) in &self.modules {
            for path in &module.used_paths {
                let target =
                    self.resolve_path(module_path, path, false, &mut Vec::new()).filter(|target| target.is_item);
                let file = target.map(|target| &self.modules[&target.module_path].file_module);
                if let Some(file) = file.filter(|&file| *file != module.file_module) {
                    imports.insert((module.file_module.clone(), file.clone()), path.join("::"));
                }
            }
        }
        imports
    }

    /// Returns `None` for a path into another crate, and for a local name. `is_prefix` says that the path must name a
    /// module, since a module and a function can have the same name.
    fn resolve_path(
        &self,
        scope: &[String],
        path: &[String],
        is_prefix: bool,
        stack: &mut LookupStack,
    ) -> Option<PathTarget> {
        let mut module_path = scope.to_vec();
        for (index, segment) in path.iter().enumerate() {
            match segment.as_str() {
                "crate" => module_path.clear(),
                "super" => drop(module_path.pop()),
                "self" => {}
                name => match self.look_up_name(&module_path, name, is_prefix || index + 1 < path.len(), stack) {
                    Some(target) if target.is_item => return Some(target),
                    Some(target) => module_path = target.module_path,
                    None if index == 0
                        || self.modules[&module_path].bindings.iter().any(|(bound, _)| bound == name) =>
                    {
                        return None;
                    }
                    // The scanner does not see the items that a macro defines.
                    None => return Some(PathTarget { module_path, is_item: true }),
                },
            }
        }
        Some(PathTarget { module_path, is_item: false })
    }

    fn look_up_name(
        &self,
        scope: &[String],
        name: &str,
        is_prefix: bool,
        stack: &mut LookupStack,
    ) -> Option<PathTarget> {
        let module = &self.modules[scope];
        let child_path = [scope, &[name.to_owned()]].concat();
        let child =
            self.modules.contains_key(&child_path).then_some(PathTarget { module_path: child_path, is_item: false });
        let lookup = (scope.to_vec(), name.to_owned());
        if (is_prefix && child.is_some()) || stack.contains(&lookup) {
            return child;
        }
        if module.item_names.contains(name) && !(is_prefix && name.starts_with(char::is_lowercase)) {
            return Some(PathTarget { module_path: scope.to_vec(), is_item: true });
        }
        stack.push(lookup);
        let list_paths = |bound: &str| {
            Vec::from_iter(module.bindings.iter().filter(|binding| binding.0 == bound).map(|binding| &binding.1))
        };
        let paths = list_paths(name);
        let mut target = paths.iter().find_map(|path| self.resolve_path(scope, path, is_prefix, stack)).or(child);
        if target.is_none() && paths.is_empty() {
            target = list_paths("*").into_iter().find_map(|path| {
                let source = self.resolve_path(scope, path, true, stack).filter(|source| !source.is_item)?;
                self.look_up_name(&source.module_path, name, is_prefix, stack)
            });
        }
        stack.pop();
        target
    }
}
