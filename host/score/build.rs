//! Rebuilds when a file of cases is added.

fn main() {
    println!("cargo::rerun-if-changed=../../corpus");
}
