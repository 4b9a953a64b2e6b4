//! Writes a [`Book`] as Rust source.

use crate::parse::Book;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Default)]
struct Node {
    classes: BTreeSet<usize>,
    next: BTreeMap<usize, usize>,
}

pub fn render(book: &Book) -> String {
    let all: BTreeSet<&str> = (book.phrases.iter())
        .flat_map(|(words, _)| words.iter().map(String::as_str))
        .collect();
    let (stems, words): (Vec<&str>, Vec<&str>) = all.iter().partition(|word| word.ends_with('*'));
    let ids: BTreeMap<&str, usize> = words.iter().chain(&stems).copied().zip(0..).collect();
    let stems: Vec<&str> = stems
        .iter()
        .map(|stem| stem.trim_end_matches('*'))
        .collect();
    for pair in stems.windows(2) {
        // Look-up takes the nearest stem in sorted order, which is right only if none starts another.
        assert!(
            !pair[1].starts_with(pair[0]),
            "the stems {pair:?} overlap: keep the shorter"
        );
    }

    let by_first_byte: Vec<usize> = (0..=256)
        .map(|byte| words.partition_point(|word| usize::from(word.as_bytes()[0]) < byte))
        .collect();
    let (nodes, edges, node_classes) = flatten(&trie(book, &ids));
    let mut source = format!(
        "pub const CLASS_COUNT: usize = {};
         pub const HARMLESS: usize = {};
         pub const WORDS: &[&str] = &{words:?};
         pub static STEMS: &[&str] = &{stems:?};
         pub static BY_FIRST_BYTE: &[u16] = &{by_first_byte:?};
         pub static NODES: &[(u16, u16)] = &{nodes:?};
         pub static EDGES: &[(u16, u16)] = &{edges:?};
         pub static NODE_CLASSES: &[u16] = &{node_classes:?};
         pub static DERIVED: &[(u16, Pattern)] = &[{}];\n",
        book.classes.len(),
        book.classes["harmless"],
        book.derived.join(",\n"),
    );
    for (topic, rules) in &book.topics {
        let name = topic.to_uppercase().replace('-', "_");
        source += &format!("pub static {name}: &[Rule] = &[{}];\n", rules.join(",\n"));
    }
    source
}

/// A trie of phrases over word ids. Node `id` is the phrase that is just that word.
fn trie(book: &Book, ids: &BTreeMap<&str, usize>) -> Vec<Node> {
    let mut nodes: Vec<Node> = ids.iter().map(|_| Node::default()).collect();
    for (words, class) in &book.phrases {
        let mut at = ids[words[0].as_str()];
        for word in &words[1..] {
            let fresh = nodes.len();
            at = *nodes[at].next.entry(ids[word.as_str()]).or_insert(fresh);
            if at == fresh {
                nodes.push(Node::default());
            }
        }
        nodes[at].classes.insert(*class);
    }
    nodes
}

type Pairs = Vec<(usize, usize)>;

/// Gives each node the offsets of its edges and classes, which end where the next node's begin.
fn flatten(nodes: &[Node]) -> (Pairs, Pairs, Vec<usize>) {
    let (mut offsets, mut edges, mut classes) = (vec![(0, 0)], Vec::new(), Vec::new());
    for node in nodes {
        edges.extend(node.next.iter().map(|(&word, &next)| (word, next)));
        classes.extend(&node.classes);
        offsets.push((edges.len(), classes.len()));
    }
    (offsets, edges, classes)
}
