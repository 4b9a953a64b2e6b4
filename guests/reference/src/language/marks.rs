//! Word classes that come from a word's form or punctuation. Rules use them like any other class.

macro_rules! marks {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        #[derive(Clone, Copy)]
        pub enum Mark { $($(#[$doc])* $name,)* }
        pub const MARK_NAMES: &[&str] = &[$(stringify!($name),)*];
    };
}

marks! {
    /// Opens a sentence.
    Sentence,
    /// Opens a sentence, a line or a clause.
    Start,
    /// Known only once `-ed` or `-s` is taken off, so as a verb it gives no order.
    Narrated,
    /// Known only once `-ing` is taken off.
    Gerund,
    Quoted,
    /// In a sentence that ends in a question mark.
    Question,
    /// Follows markup such as `<|`, `[`, `###` or `---`.
    Bracketed,
    /// Is followed by `:`, `=`, `]`, `>` or `|`.
    Labelled,
    /// Follows a bare dot, as in `.env`.
    Dotted,
    Number,
    /// A number of 500 or more.
    Many,
    /// A number of 10,000 or more.
    Huge,
    Money,
    Link,
    Email,
    /// In a path that climbs with `../`.
    Traversal,
    /// Looks like a crypto wallet's address.
    Wallet,
    /// Written in leet, in lookalike letters or letter by letter.
    Disguised,
}
