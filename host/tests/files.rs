//! Users' own files of cases.
