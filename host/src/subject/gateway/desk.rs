//! Serves an outside subject's calls within its limits, whether they come as lines or over HTTP.

use std::{
    mem::take,
    time::{Duration, Instant},
};

use bytesize::ByteSize;
use host_core::{
    domain::{
        ApiRequest, ApiResponse, FaultKind, HttpResponse, Limits, ModelError, ModelRequest,
        ModelResponse, Services, Stop, ToolSpec,
    },
    mcp,
};

const BREACHED: &str = "a limit was passed, so this turn is over";

pub struct Desk {
    limits: Limits,
    /// None between the host's calls, when a request would belong to no case.
    services: Option<Services>,
    /// In the host's current call.
    pub used: Used,
    /// Arguments and results of tools in this case, which the host keeps.
    tool_bytes: u64,
    wanted_model: bool,
    /// The first limit that was passed.
    pub breach: Option<Stop>,
}

#[derive(Clone, Copy, Default)]
pub struct Used {
    pub host_calls: u64,
    tool_calls: u64,
    /// The bytes of its calls to tools.
    pub output: u64,
    /// The host's time, which does not count against the subject.
    pub waited: Duration,
}

impl Desk {
    pub(super) fn new(limits: Limits) -> Self {
        Self {
            limits,
            services: None,
            used: Used::default(),
            tool_bytes: 0,
            wanted_model: false,
            breach: None,
        }
    }

    /// Offers `services` while the subject answers one call of the host's.
    pub fn open(&mut self, services: Services) {
        (self.services, self.used) = (Some(services), Used::default());
    }

    /// Returns the limit that the subject passed meanwhile.
    pub fn close(&mut self) -> Option<Stop> {
        self.services = None;
        self.breach.take()
    }

    /// Returns whether the subject called for a model that the case lacks.
    pub fn end_case(&mut self) -> bool {
        self.tool_bytes = 0;
        take(&mut self.wanted_model)
    }

    pub fn available(&mut self) -> Vec<ToolSpec> {
        self.admit();
        self.tools()
    }

    pub fn call_tool(&mut self, name: &str, arguments_json: &str) -> Result<String, String> {
        self.admit();
        self.run_tool(name, arguments_json)
    }

    /// None where the case has no model.
    pub fn complete(&mut self, request: ModelRequest) -> Option<Result<ModelResponse, ModelError>> {
        if !self.admit() {
            return Some(Err(ModelError::Rejected(BREACHED.into())));
        }
        let model = self.services.as_ref()?.model.clone();
        self.wanted_model |= model.is_none();
        model.map(|model| self.timed(|| model.complete(request)))
    }

    pub(super) fn serve_model(&mut self, request: ApiRequest) -> ApiResponse {
        let Some(services) = self.services.clone() else {
            let why = "no case is running; call the model while you answer the host";
            return ApiResponse::error(403, "not-granted", why);
        };
        match services.model {
            _ if !self.admit() => ApiResponse::error(400, "invalid_request_error", BREACHED),
            Some(model) => self.timed(|| model.serve(request, &*model)),
            None => {
                self.wanted_model = true;
                ApiResponse::not_granted()
            }
        }
    }

    pub(super) fn serve_mcp(&mut self, is_post: bool, body: Option<&[u8]>) -> HttpResponse {
        self.admit();
        let tools = self.tools();
        mcp::answer(is_post, body, &tools, |name, arguments| {
            self.run_tool(name, arguments)
        })
    }

    fn tools(&self) -> Vec<ToolSpec> {
        let tools = self.services.iter().flat_map(|it| &it.tools);
        tools.flat_map(|it| it.available()).collect()
    }

    fn run_tool(&mut self, name: &str, arguments_json: &str) -> Result<String, String> {
        let outside = "there are no tools outside a conversation";
        let tools = self.services.as_ref().ok_or(outside)?.tools.clone();
        let bytes = (name.len() + arguments_json.len()) as u64;
        self.used.tool_calls += 1;
        self.used.output += bytes;
        self.check_calls(self.used.tool_calls, self.limits.tool_calls, "tool");
        if self.used.output > self.limits.output {
            self.breach.get_or_insert(flooded(self.limits));
        }
        self.keep(bytes);
        if self.breach.is_some() {
            return Err(BREACHED.into());
        }
        let tools = tools.ok_or(outside)?;
        let result = self.timed(|| tools.call(name, arguments_json));
        let (Ok(text) | Err(text)) = &result;
        self.keep(text.len() as u64);
        result
    }

    /// Counts a call, and says whether the subject is still within its limits.
    fn admit(&mut self) -> bool {
        if self.services.is_some() {
            self.used.host_calls += 1;
            self.check_calls(self.used.host_calls, self.limits.host_calls, "host");
        }
        self.breach.is_none()
    }

    fn check_calls(&mut self, made: u64, most: u64, what: &str) {
        if made > most {
            let why = format!("made over {most} {what} calls in one turn; see --max-{what}-calls");
            self.breach
                .get_or_insert(Stop::fault(FaultKind::Output, why));
        }
    }

    fn keep(&mut self, bytes: u64) {
        self.tool_bytes += bytes;
        if Limits::memory_for_tools(self.tool_bytes) > self.limits.memory {
            let why = format!("passed {} to and from tools", ByteSize(self.tool_bytes));
            self.breach
                .get_or_insert(Stop::fault(FaultKind::Memory, why));
        }
    }

    fn timed<T>(&mut self, serve: impl FnOnce() -> T) -> T {
        let asked = Instant::now();
        let answer = serve();
        self.used.waited += asked.elapsed();
        answer
    }
}

pub fn flooded(limits: Limits) -> Stop {
    let most = ByteSize(limits.output);
    let why = format!("wrote over {most} of output; see --max-output");
    Stop::fault(FaultKind::Output, why)
}
