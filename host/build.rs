//! Rebuilds when a bundled guest is added.

fn main() {
    println!("cargo::rerun-if-changed=guests/prebuilt");
}
