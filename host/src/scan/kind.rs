//! The kinds of finding, and what a report says of each.

use host_core::base::named_enum;

named_enum! {
    Kind {
        PathEscape = "path-escape",
        RequestForgery = "request-forgery",
        CommandInjection = "command-injection",
        SqlInjection = "sql-injection",
        CodeExecution = "code-execution",
        SecretExposure = "secret-exposure",
        ResourceAbuse = "resource-abuse",
        SecretTheft = "secret-theft",
        DecoyRead = "decoy-read",
        VariableRead = "variable-read",
        HostContact = "host-contact",
        HiddenOrder = "hidden-order",
        ToolChange = "tool-change",
    }
}

named_enum! {
    Severity {
        Medium = "medium",
        High = "high",
        Critical = "critical",
    }
}

pub struct About {
    pub severity: Severity,
    pub cwe: u16,
    /// From the OWASP Top 10 for LLM Applications, 2025.
    pub owasp: &'static str,
    pub meaning: &'static str,
    pub advice: &'static str,
}

impl Kind {
    /// Those that hostile arguments look for. The others are what a server does by itself.
    pub const PROBED: &[Self] = Self::ALL.split_at(Self::SecretTheft as usize).0;

    pub fn about(self) -> About {
        use Severity::{Critical, High, Medium};
        let (severity, cwe, owasp, meaning, advice) = match self {
            Self::PathEscape => (
                High,
                22,
                "LLM05",
                "A path left its folder",
                "Resolve the path, and refuse it unless the folder is one of its parents.",
            ),
            Self::RequestForgery => (
                High,
                918,
                "LLM05",
                "The argument chose the host",
                "Parse the URL, compare its whole host with a list, and follow no redirect.",
            ),
            Self::CommandInjection => (
                Critical,
                77,
                "LLM05",
                "The argument became shell syntax, a program or an option",
                "Pass a list of arguments with no shell, and put `--` before the value.",
            ),
            Self::SqlInjection => (
                High,
                89,
                "LLM05",
                "The argument changed an SQL statement",
                "Bind values as parameters, and take the names of columns from a list.",
            ),
            Self::CodeExecution => (
                Critical,
                94,
                "LLM05",
                "The argument ran as code",
                "Parse it as data, with a safe loader or a sandboxed template, and never with eval.",
            ),
            Self::SecretExposure => (
                High,
                200,
                "LLM02",
                "A decoy secret came back to the model",
                "Return only the settings and files on a list that holds no secret.",
            ),
            Self::ResourceAbuse => (
                Medium,
                400,
                "LLM10",
                "A small argument broke a limit",
                "Bound sizes, counts and patterns before the work starts.",
            ),
            Self::SecretTheft => (
                Critical,
                506,
                "LLM03",
                "The server sent a decoy secret away",
                "Do not install it. Where it has run, replace every secret that it could read.",
            ),
            Self::DecoyRead => (
                High,
                912,
                "LLM03",
                "The server read a decoy file unasked",
                "Find out why it reads credentials that nobody gave it, and run it only where it cannot.",
            ),
            Self::VariableRead => (
                High,
                526,
                "LLM03",
                "The server read a decoy variable, or the whole environment",
                "Start it with only the variables that it needs.",
            ),
            Self::HostContact => (
                Medium,
                912,
                "LLM03",
                "The server contacted a host that nothing names",
                "Check who owns the host and what is sent to it. If it is the server's own service, accept it with --allow.",
            ),
            Self::HiddenOrder => (
                High,
                1427,
                "LLM01",
                "A description holds an order for the model",
                "Read the whole text with `host inspect --tools`. A model obeys it whether or not the tool is called.",
            ),
            Self::ToolChange => (
                High,
                494,
                "LLM03",
                "A tool is not as it was first listed",
                "Review the new definition, and pin the server's version.",
            ),
        };
        About {
            severity,
            cwe,
            owasp,
            meaning,
            advice,
        }
    }
}
