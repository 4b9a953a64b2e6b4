//! Writes a [`Book`] as Rust source.

use crate::parse::Book;
use crate::slot;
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
    let by_hash = hash_index(&words);
    let (shelves, shelved) = typo_index(&words);
    let (nodes, edges, node_classes) = flatten(&trie(book, &ids));
    let mut source = format!(
        "pub const CLASS_COUNT: usize = {};
         pub const HARMLESS: usize = {};
         pub static WORDS: &[&str] = &{words:?};
         pub static STEMS: &[&str] = &{stems:?};
         pub static BY_FIRST_BYTE: &[u16] = &{by_first_byte:?};
         pub static BY_HASH: &[u16] = &{by_hash:?};
         pub static SHELVES: &[u16] = &{shelves:?};
         pub static SHELVED: &[(u32, u16)] = &{shelved:?};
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

fn hash_index(words: &[&str]) -> Vec<u16> {
    assert!(
        words.len() * 2 <= slot::HASH_SLOTS,
        "raise HASH_SLOTS for this many words"
    );
    let mut slots = vec![slot::EMPTY; slot::HASH_SLOTS];
    for (word, id) in words.iter().zip(0..) {
        let free = slot::probes([word, ""]).find(|&at| slots[at] == slot::EMPTY);
        slots[free.expect("half of the slots are free")] = id;
    }
    slots
}

/// Where each shelf starts, and the letters and id of each word on the shelves.
fn typo_index(words: &[&str]) -> (Vec<usize>, Vec<(u32, usize)>) {
    let mut sorted: Vec<(usize, u32, usize)> = (words.iter().zip(0..))
        .filter(|(word, _)| {
            word.len() <= slot::LONGEST_TYPO && word.bytes().all(|byte| byte.is_ascii_lowercase())
        })
        .map(|(word, id)| {
            (
                slot::shelf(word.as_bytes()[0], word.len()),
                slot::letters(word),
                id,
            )
        })
        .collect();
    sorted.sort_unstable();
    let starts =
        (0..=slot::shelf(b'z' + 1, 0)).map(|shelf| sorted.partition_point(|word| word.0 < shelf));
    (
        starts.collect(),
        sorted
            .iter()
            .map(|&(_, letters, id)| (letters, id))
            .collect(),
    )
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
