//! A function's graphs in source terms, as DOT and as Mermaid.

use std::collections::{BTreeMap, BTreeSet};

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;

use crate::{
    BlockId, Cfg, Flow, FlowNode, Function, FunctionId, Op, OriginKind, PathEnd, Program, Span, Terminator,
    paths,
};

const LINE_WIDTH: usize = 64;
/// How many paths are searched for checks that can fail.
const PATHS_SEARCHED: usize = 2000;

pub struct Diagram {
    title: String,
    graph: DiGraph<Node, Arrow>,
}

struct Node {
    shape: Shape,
    lines: Vec<String>,
}

#[derive(Clone, Copy)]
enum Shape {
    Statements,
    Decision,
    Terminal,
}

#[derive(Default)]
struct Arrow {
    label: String,
    dashed: bool,
}

impl Diagram {
    /// Runs of statements, with conditions on the edges between them. A dashed edge is a check that can fail.
    pub fn control_flow(program: &Program, id: FunctionId) -> Self {
        let function = &program[id];
        let mut graph = DiGraph::new();
        let start = graph.add_node(Node { shape: Shape::Terminal, lines: vec![function.name.clone()] });
        let runs = Runs::new(function);
        let mut nodes = BTreeMap::new();
        for (head, blocks) in &runs.by_head {
            nodes.insert(*head, graph.add_node(run_node(program, id, blocks)));
        }
        let node_of = |block| nodes[&runs.head(block)];
        let mut terminals: BTreeMap<&str, NodeIndex> = BTreeMap::new();
        let mut terminal = |graph: &mut DiGraph<Node, Arrow>, name: &'static str| {
            let node = Node { shape: Shape::Terminal, lines: vec![name.to_owned()] };
            *terminals.entry(name).or_insert_with(|| graph.add_node(node))
        };
        if !function.blocks.is_empty() {
            graph.add_edge(start, node_of(BlockId(0)), Arrow::default());
        }
        for (head, blocks) in &runs.by_head {
            let last = blocks.last().unwrap_or(head);
            let arrows = match function[*last].terminator {
                Terminator::Jump(next) => vec![(node_of(next), String::new())],
                Terminator::Branch { site, then, otherwise, .. } => {
                    let label = |taken| match (site, function.leading_mark(then)) {
                        (Some(site), _) => program[site].describe(taken),
                        (None, Some(mark)) if taken => &program[mark].text,
                        (None, _) if taken => "",
                        (None, _) => "otherwise",
                    };
                    vec![(node_of(then), shorten(label(true))), (node_of(otherwise), shorten(label(false)))]
                }
                Terminator::Return(_) => vec![(terminal(&mut graph, "return"), String::new())],
                Terminator::Panic(_) => match function[*last].handler {
                    Some(handler) => vec![(node_of(handler), "throws".to_owned())],
                    None => vec![(terminal(&mut graph, "panic"), String::new())],
                },
                Terminator::Stop => vec![(terminal(&mut graph, "stop"), String::new())],
            };
            for (to, label) in arrows {
                graph.add_edge(nodes[head], to, Arrow { label, dashed: false });
            }
            for handler in blocks.iter().filter_map(|block| runs.risk(*block)).collect::<BTreeSet<_>>() {
                graph.add_edge(
                    nodes[head],
                    node_of(handler),
                    Arrow { label: "may throw".to_owned(), dashed: true },
                );
            }
            let faults: BTreeSet<_> =
                blocks.iter().filter_map(|block| runs.faults.get(block)).flatten().collect();
            if !faults.is_empty() {
                let label = faults.into_iter().copied().collect::<Vec<_>>().join(", ");
                let panic = terminal(&mut graph, "panic");
                graph.add_edge(nodes[head], panic, Arrow { label, dashed: true });
            }
        }
        if function.recover.is_some()
            && function.instructions().any(|step| matches!(step.op, Op::Defer(_)))
            && let (Some(panic), Some(end)) = (terminals.get("panic"), terminals.get("return"))
        {
            graph.add_edge(*panic, *end, Arrow { label: "if recovered".to_owned(), dashed: true });
        }
        Self { title: function.name.clone(), graph }
    }

    /// Inputs, through the assignments that carry them, to the conditions and results that they decide.
    pub fn data_flow(program: &Program, id: FunctionId) -> Self {
        let node = |_, node: &FlowNode| match node {
            FlowNode::Input(origin) => {
                let kind = match origin.kind {
                    OriginKind::Parameter => "parameter",
                    OriginKind::ReceiverField => "receiver field",
                    OriginKind::Global => "global",
                    OriginKind::Dependency => "dependency",
                    OriginKind::External => "library call",
                };
                Node { shape: Shape::Terminal, lines: vec![shorten(&origin.name), format!("({kind})")] }
            }
            FlowNode::Assignment(span) | FlowNode::Result(span) => {
                Node { shape: Shape::Statements, lines: vec![numbered(*span, program.source(id, *span))] }
            }
            FlowNode::Site(site) => Node {
                shape: Shape::Decision,
                lines: vec![numbered(program[*site].span, &program[*site].text)],
            },
        };
        let graph = Flow::new(program, id).graph().map(node, |_, _| Arrow::default());
        Self { title: program[id].name.clone(), graph }
    }

    pub fn dot(&self) -> String {
        let mut text = format!("digraph \"{}\" {{\n", escape_dot(&self.title));
        text +=
            "  node [fontname=\"monospace\", fontsize=11];\n  edge [fontname=\"monospace\", fontsize=10];\n";
        for index in self.graph.node_indices() {
            let node = &self.graph[index];
            let lines: Vec<_> = node.lines.iter().map(|line| escape_dot(line)).collect();
            let (shape, label) = match node.shape {
                Shape::Statements => ("box", lines.join("\\l") + "\\l"),
                Shape::Decision => ("hexagon", lines.join("\\n")),
                Shape::Terminal => ("box, style=\"rounded,bold\"", lines.join("\\n")),
            };
            text += &format!("  n{} [shape={shape}, label=\"{label}\"];\n", index.index());
        }
        for edge in self.graph.edge_references() {
            let Arrow { label, dashed } = edge.weight();
            let attributes = match (label.is_empty(), dashed) {
                (true, _) => String::new(),
                (false, false) => format!(" [label=\" {}\"]", escape_dot(label)),
                (false, true) => format!(" [label=\" {}\", style=dashed, color=gray50]", escape_dot(label)),
            };
            text += &format!("  n{} -> n{}{attributes};\n", edge.source().index(), edge.target().index());
        }
        text + "}\n"
    }

    pub fn mermaid(&self) -> String {
        let mut text = "flowchart TD\n".to_owned();
        for index in self.graph.node_indices() {
            let node = &self.graph[index];
            let lines: Vec<_> = node.lines.iter().map(|line| escape_mermaid(line)).collect();
            let (open, close) = match node.shape {
                Shape::Statements => ("[", "]"),
                Shape::Decision => ("{{", "}}"),
                Shape::Terminal => ("([", "])"),
            };
            text += &format!("  n{}{open}\"{}\"{close}\n", index.index(), lines.join("<br/>"));
        }
        for edge in self.graph.edge_references() {
            let Arrow { label, dashed } = edge.weight();
            let arrow = if *dashed { "-.->" } else { "-->" };
            let label =
                if label.is_empty() { String::new() } else { format!("|\"{}\"|", escape_mermaid(label)) };
            text += &format!("  n{} {arrow}{label} n{}\n", edge.source().index(), edge.target().index());
        }
        text
    }
}

/// The blocks that can run, joined into straight runs, without those that only pass control on.
struct Runs<'a> {
    function: &'a Function,
    faults: BTreeMap<BlockId, BTreeSet<&'static str>>,
    by_head: BTreeMap<BlockId, Vec<BlockId>>,
}

impl<'a> Runs<'a> {
    fn new(function: &'a Function) -> Self {
        let mut runs = Self { function, faults: BTreeMap::new(), by_head: BTreeMap::new() };
        if function.blocks.is_empty() {
            return runs;
        }
        for path in paths(function, PATHS_SEARCHED).0 {
            if let PathEnd::Check { block, fault, .. } = path.end {
                runs.faults.entry(block).or_default().insert(fault.describe());
            }
        }
        let reachable = Cfg::new(function).reachable_from(BlockId(0));
        let mut ways_in = BTreeMap::from([(runs.head(BlockId(0)), 1)]);
        for block in
            function.block_ids().filter(|block| reachable[block.index()] && runs.head(*block) == *block)
        {
            for next in function[block].successors() {
                *ways_in.entry(runs.head(next)).or_insert(0) += 1;
            }
        }
        let mut pending = vec![runs.head(BlockId(0))];
        while let Some(head) = pending.pop() {
            if runs.by_head.contains_key(&head) {
                continue;
            }
            let (mut blocks, mut last) = (vec![head], head);
            while let Terminator::Jump(next) = function[last].terminator
                && ways_in.get(&runs.head(next)) == Some(&1)
            {
                last = runs.head(next);
                blocks.push(last);
            }
            let thrown =
                function[last].handler.filter(|_| matches!(function[last].terminator, Terminator::Panic(_)));
            let handlers = blocks.iter().filter_map(|block| runs.risk(*block)).chain(thrown);
            let ways = function[last].terminator.successors().into_iter().chain(handlers);
            pending.extend(ways.map(|next| runs.head(next)));
            runs.by_head.insert(head, blocks);
        }
        runs
    }

    /// The handler that a check or a call in the block may go to.
    fn risk(&self, block: BlockId) -> Option<BlockId> {
        self.function[block].first_risk().and(self.function[block].handler)
    }

    /// The first block from `block` on that has something to show.
    fn head(&self, mut block: BlockId) -> BlockId {
        let mut passed = Vec::new();
        while let Terminator::Jump(next) = self.function[block].terminator
            && !self.faults.contains_key(&block)
            && self.risk(block).is_none()
            && !self.function[block].instructions.iter().any(|step| matches!(step.op, Op::Statement))
        {
            if let Some(cycle) = passed.iter().position(|seen| *seen == block) {
                return passed[cycle..].iter().copied().min().unwrap_or(block);
            }
            passed.push(block);
            block = next;
        }
        block
    }
}

fn run_node(program: &Program, id: FunctionId, blocks: &[BlockId]) -> Node {
    let function = &program[id];
    let instructions = || blocks.iter().flat_map(|block| &function[*block].instructions);
    let source = |span| numbered(span, program.source(id, span));
    let lines: Vec<_> = instructions()
        .filter(|step| matches!(step.op, Op::Statement))
        .map(|step| source(step.span))
        .collect();
    let Some(last) = blocks.last().map(|block| &function[*block]).filter(|_| lines.is_empty()) else {
        return Node { shape: Shape::Statements, lines };
    };
    let (shape, line) = match last.terminator {
        Terminator::Branch { site, then, .. } => match site.or_else(|| function.leading_mark(then)) {
            Some(site) => (Shape::Decision, numbered(program[site].span, &program[site].text)),
            None => (Shape::Decision, source(last.span)),
        },
        Terminator::Jump(_) => {
            let check = instructions().find(|step| matches!(step.op, Op::Check(..)));
            (Shape::Statements, source(check.map_or(last.span, |step| step.span)))
        }
        _ => (Shape::Statements, "(end)".to_owned()),
    };
    Node { shape, lines: vec![line] }
}

fn numbered(span: Span, source: &str) -> String {
    let first = source.lines().next().unwrap_or_default().trim_end().trim_end_matches('{');
    format!("{}: {}", span.line, shorten(first))
}

/// On one line of bounded width, with no control characters.
fn shorten(text: &str) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let shown = line.chars().take(LINE_WIDTH).map(|c| if c.is_control() { '\u{fffd}' } else { c });
    shown.chain(line.chars().nth(LINE_WIDTH).map(|_| '…')).collect()
}

/// Graphviz reads entities in plain labels too.
fn escape_dot(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}

/// Mermaid reads labels as HTML, Markdown and TeX, so whatever means something in those becomes an entity.
fn escape_mermaid(text: &str) -> String {
    let escape =
        |c: char| if "\"#&<>`|*_\\%$;~".contains(c) { format!("#{};", c as u32) } else { c.to_string() };
    text.chars().map(escape).collect()
}
