//! Reads the definitions, `use` declarations and paths of each module of a crate. Test code is skipped.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// The segments of a path such as `crate::task::Task`. A module's own path is relative to the crate root.
pub(super) type PathSegments = Vec<String>;

/// Returns the source of the module at a path such as `resolve/mars`, or of the crate root for `lib`.
pub(super) type SourceReader<'a> = &'a dyn Fn(&str) -> String;

const ITEM_KEYWORDS: [&str; 7] = ["const", "enum", "fn", "static", "struct", "trait", "type"];

#[derive(Default)]
pub(super) struct ScannedModule {
    /// The path of the module whose file holds this one. It differs from its own path for an inline module.
    pub file_module: PathSegments,
    pub item_names: BTreeSet<String>,
    /// The name that each `use` declaration binds, with its path. The name of a glob is `*`.
    pub bindings: Vec<(String, PathSegments)>,
    /// The paths in the code of the module and in its private `use` declarations.
    pub used_paths: BTreeSet<PathSegments>,
}

/// Returns every module of the crate, by path.
pub(super) fn scan_crate(read_source: SourceReader) -> BTreeMap<PathSegments, ScannedModule> {
    let mut scanner = ImportScanner { read_source, modules: BTreeMap::from([(Vec::new(), ScannedModule::default())]) };
    scanner.scan_tokens(&tokenise(&read_source("lib")), &[], true);
    scanner.modules
}

struct ImportScanner<'a> {
    read_source: SourceReader<'a>,
    modules: BTreeMap<PathSegments, ScannedModule>,
}

impl ImportScanner<'_> {
    /// Records `tokens` in the module at `module_path`. They define items only if `is_top_level`.
    fn scan_tokens(&mut self, tokens: &[TokenTree], module_path: &[String], is_top_level: bool) {
        let mut index = 0;
        while let Some(token) = tokens.get(index) {
            let (before, rest) = (&tokens[..index], &tokens[index + 1..]);
            let module = self.modules.get_mut(module_path).unwrap();
            index += 1;
            match token {
                TokenTree::Group(_) if is_test_attribute(token) => {
                    let ends_item = |token| has_text(Some(token), ";") || get_braced_tokens(Some(token)).is_some();
                    index += rest.iter().position(ends_item).map_or(rest.len(), |end| end + 1);
                }
                TokenTree::Group(group) => self.scan_tokens(&Vec::from_iter(group.stream()), module_path, false),
                TokenTree::Ident(name) if name == "mod" => {
                    self.scan_submodule(module_path, rest);
                    index += 2;
                }
                // `use<..>` is a bound of an `impl Trait` type.
                TokenTree::Ident(name) if name == "use" && !has_text(rest.first(), "<") => {
                    let length = rest.iter().position(|token| has_text(Some(token), ";")).unwrap();
                    let bindings = parse_use_tree(&rest[..length], &[]);
                    if !before.iter().rev().take(2).any(|token| has_text(Some(token), "pub")) {
                        module.used_paths.extend(bindings.iter().map(|(_, path)| path.clone()));
                    }
                    module.bindings.extend(bindings);
                    index += length;
                }
                TokenTree::Ident(name) if ITEM_KEYWORDS.iter().any(|keyword| name == keyword) => {
                    // In `&'static Type` the keyword is a lifetime.
                    if let Some(TokenTree::Ident(item_name)) = rest.first()
                        && !has_text(before.last(), "'")
                        && item_name != "fn"
                    {
                        module.item_names.extend(is_top_level.then(|| item_name.to_string()));
                        index += 1;
                    }
                }
                TokenTree::Ident(_) => {
                    let (path, after) = parse_path(&tokens[index - 1..]);
                    let is_member = has_text(before.last(), ".") && !has_text(before.iter().nth_back(1), ".");
                    let is_call = has_text(after.first(), "!")
                        || matches!(after.first(), Some(TokenTree::Group(group)) if group.delimiter() == Delimiter::Parenthesis);
                    // Any other single lower-case identifier is taken for a variable or a field.
                    if !is_member && (path.len() > 1 || is_call || path[0].starts_with(char::is_uppercase)) {
                        module.used_paths.insert(path);
                    }
                    index = tokens.len() - after.len();
                }
                _ => {}
            }
        }
    }

    /// Scans the module that `tokens`, which follow the keyword `mod`, declare.
    fn scan_submodule(&mut self, parent_path: &[String], tokens: &[TokenTree]) {
        let path = [parent_path, &[tokens[0].to_string()]].concat();
        let (body, file_module) = match get_braced_tokens(tokens.get(1)) {
            Some(body) => (body, self.modules[parent_path].file_module.clone()),
            None => (tokenise(&(self.read_source)(&path.join("/"))), path.clone()),
        };
        self.modules.insert(path.clone(), ScannedModule { file_module, ..ScannedModule::default() });
        self.scan_tokens(&body, &path, true);
    }
}

fn tokenise(source: &str) -> Vec<TokenTree> {
    source.parse::<TokenStream>().unwrap().into_iter().collect()
}

fn has_text(token: Option<&TokenTree>, text: &str) -> bool {
    matches!(token, Some(token @ (TokenTree::Ident(_) | TokenTree::Punct(_))) if token.to_string() == text)
}

fn get_braced_tokens(token: Option<&TokenTree>) -> Option<Vec<TokenTree>> {
    match token? {
        TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => Some(group.stream().into_iter().collect()),
        _ => None,
    }
}

fn is_test_attribute(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Bracket)
        && token.to_string().replace(' ', "") == "[cfg(test)]"
}

/// Returns the identifiers joined by `::` at the start of `tokens`, and the remaining tokens.
fn parse_path(mut tokens: &[TokenTree]) -> (PathSegments, &[TokenTree]) {
    let mut path = Vec::new();
    while let [TokenTree::Ident(segment), rest @ ..] = tokens {
        path.push(segment.to_string());
        if !(has_text(rest.first(), ":") && has_text(rest.get(1), ":")) {
            return (path, rest);
        }
        tokens = &rest[2..];
    }
    (path, tokens)
}

/// Returns the names that the `use` tree in `tokens` binds, each with its path after `prefix`.
fn parse_use_tree(tokens: &[TokenTree], prefix: &[String]) -> Vec<(String, PathSegments)> {
    let (segments, rest) = parse_path(tokens);
    let mut path = [prefix, &segments].concat();
    if let Some(group) = get_braced_tokens(rest.first()) {
        let subtrees = group.split(|token| has_text(Some(token), ",")).filter(|subtree| !subtree.is_empty());
        return subtrees.flat_map(|subtree| parse_use_tree(subtree, &path)).collect();
    }
    if segments == ["self"] && !prefix.is_empty() {
        path.pop();
    }
    // The last remaining token is either `*` or the name after `as`.
    let name = rest.last().map(ToString::to_string).or(path.last().cloned());
    Vec::from_iter(name.map(|name| (name, path)))
}
