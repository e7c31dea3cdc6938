//! The manual's examples are these files, and they run.

macro_rules! examples {
    ($($name:ident: $file:literal in $page:literal,)+) => {$(
        mod $name {
            include!($file);

            #[test]
            fn the_example_runs_and_is_the_one_in_the_manual() {
                main().unwrap();
                let page = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/", $page));
                assert!(page.unwrap().contains(&format!("```rust\n{}```", include_str!($file))));
            }
        }
    )+};
}

examples! {
    sum: "examples/sum.rs" in "programs.md",
    squares: "examples/squares.rs" in "pvm.md",
    greeting: "examples/greeting.rs" in "mailboxes.md",
}
