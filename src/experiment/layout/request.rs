//! A control-flow graph, as written and as checked.

use serde::Deserialize;
use toml::{Spanned, de::DeTable};

use super::{Name, assembly::Assembly};
use crate::{
    experiment::{
        KeyLines,
        names::{Definitions, Names, Reference},
    },
    fault::{Result, nearest},
    lab::flow::{FlowGraph, Node, layout::Condition},
    strict_toml,
};

#[derive(Clone, Debug)]
pub struct Request {
    pub(super) input: Input,
    pub(super) drop: Option<Condition>,
    pub(super) rotate: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Input {
    Graph(Function),
    Assembly(Assembly),
}

#[derive(Clone, Debug)]
pub(super) struct Function {
    /// In the order in which they were written.
    pub names: Vec<Name>,
    pub graph: FlowGraph,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    begin: Reference,
    end: Reference,
    #[serde(default)]
    catch: Vec<Reference>,
    #[serde(default)]
    switch: Vec<Reference>,
    successors: Definitions<Vec<Reference>>,
    drop: Option<Condition>,
    rotate: Option<bool>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenAssembly {
    assembly: String,
    function: Option<String>,
    drop: Option<Condition>,
    rotate: Option<bool>,
}

impl Request {
    pub fn read(text: &str, table: Spanned<DeTable<'_>>) -> Result<Self> {
        let names_a_file = |key: &str| nearest(key, &["assembly", "function"]).is_some();
        let (drop, rotate, input) = if table.get_ref().keys().any(|it| names_a_file(it.get_ref())) {
            let lines = KeyLines::of(text, table.get_ref());
            let WrittenAssembly { assembly, function, drop, rotate } =
                strict_toml::from_table(text, table)?;
            (drop, rotate, Input::Assembly(Assembly { path: assembly, function, lines }))
        } else {
            let written: Written = strict_toml::from_table(text, table)?;
            (written.drop, written.rotate, Input::Graph(Function::read(text, written)?))
        };
        Ok(Self { input, drop, rotate: rotate.unwrap_or(true) })
    }
}

impl Function {
    pub fn new(names: impl IntoIterator<Item = String>, graph: FlowGraph) -> Self {
        Self { names: names.into_iter().map(Name::from).collect(), graph }
    }

    fn read(text: &str, written: Written) -> Result<Self> {
        let (names, successors) = Names::define(text, "node", written.successors);
        let find = |reference| {
            names.find(reference).map_err(|mut fault| {
                fault.help += " (each node needs a line under `[successors]`)";
                fault
            })
        };
        let (begin, end) = (find(&written.begin)?, find(&written.end)?);
        let mut nodes = vec![Node::default(); successors.len()];
        for (node, list) in nodes.iter_mut().zip(&successors) {
            node.successors = list.iter().map(find).collect::<Result<_>>()?;
        }
        for reference in &written.catch {
            nodes[find(reference)?].catch = true;
        }
        for reference in &written.switch {
            nodes[find(reference)?].switch = true;
        }
        check_ends(&names, &nodes, begin, end)?;
        let graph = FlowGraph::number(&nodes, begin, end).map_err(|node| {
            let problem = format!("cannot be reached from `{}`", names.all[begin]);
            names.fault(node, &problem, "make it some node's successor, or remove it")
        })?;
        Ok(Self::new(names.all, graph))
    }
}

fn check_ends(names: &Names, nodes: &[Node], begin: usize, end: usize) -> Result<()> {
    let new_begin = "add a node before it, and make that `begin`";
    if begin == end {
        Err(names.fault(begin, "is both `begin` and `end`", new_begin))
    } else if nodes[begin].catch {
        Err(names.fault(begin, "is both `begin` and a `catch`", "take it out of `catch`"))
    } else if let Some(node) = nodes.iter().position(|node| node.successors.contains(&begin)) {
        let problem = format!("leads to `{}`, but nothing may lead to `begin`", names.all[begin]);
        Err(names.fault(node, &problem, new_begin))
    } else if !nodes[end].successors.is_empty() {
        let help = "add a node after it, and make that `end`";
        Err(names.fault(end, "is `end`, and so may have no successors", help))
    } else {
        Ok(())
    }
}
