//! `host new` and `host build`, in every language.
