//! A guest's model calls: checked, counted, kept, and noted where they went wrong.

use std::{
    collections::BTreeSet,
    sync::{
        Arc, Mutex, OnceLock,
        atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering},
    },
};

use host_core::{
    base::{
        lock,
        text::{excerpt, list},
    },
    domain::{
        ApiRequest, ApiResponse, Model, ModelError, ModelLog, ModelRequest, ModelResponse, Price,
        StopReason, Usage, remarks,
    },
};
use serde::Serialize;
use serde_json::json;

use super::{
    Budget, ModelId, ModelOption, Sampling, Settings,
    apis::{self, History, MAX_DROPPED, TOO_LONG},
    budget::{RunMeter, tokens},
    embeddings::{self, Embedder, MAX_NUMBERS},
    reasoning::Memory,
    request::{BadRequest, Completion, ModelAnswer, Request, Tokens, json_len},
};
use crate::net::{CallKey, Keeping, Store};

/// How far from its place a replayed call may be.
const REORDERED: u64 = 32;
const MAX_REMARKS: usize = 16;
/// For a server that counts no tokens, so that budgets still bind.
const BYTES_PER_TOKEN: usize = 4;

/// What answers a checked request, under the broker's budgets and recordings.
pub trait Backend: Send + Sync {
    /// The error is an outage.
    fn answer(&self, request: &Request) -> Result<ModelAnswer, String>;
}

/// One model, for one subject.
pub struct Broker {
    model: String,
    subject: String,
    /// None in a replay.
    backend: Option<Arc<dyn Backend>>,
    pub embedding_model: Option<String>,
    /// None in a replay too.
    pub(super) embedder: Option<Embedder>,
    store: Arc<Store>,
    pub price: Option<Price>,
    sampling: Sampling,
    pub options: Vec<ModelOption>,
    case_budget: Budget,
    pub meter: RunMeter,
}

impl Broker {
    pub(super) fn new(
        id: ModelId,
        subject: &str,
        backend: Option<Arc<dyn Backend>>,
        store: Arc<Store>,
        settings: &Settings,
    ) -> Self {
        Self {
            model: id.to_string(),
            subject: subject.into(),
            backend,
            embedding_model: settings.embedding_model.clone(),
            embedder: None,
            store,
            price: settings.price(&id),
            sampling: settings.sampling,
            options: settings.options.clone(),
            case_budget: settings.case_budget,
            meter: RunMeter::new(settings),
        }
    }

    /// With the usual budgets, and no recording.
    pub fn scripted(backend: Arc<dyn Backend>) -> anyhow::Result<Arc<Self>> {
        let id = "openai:scripted".parse().map_err(anyhow::Error::msg)?;
        let store = Store::open(Keeping::Nothing)?.into();
        Ok(Self::new(id, "", Some(backend), store, &Settings::default()).into())
    }

    /// `case` is unique in the subject's run, and the same in every run.
    pub fn for_case(self: &Arc<Self>, case: &str) -> Arc<CaseModel> {
        Arc::new(CaseModel {
            broker: self.clone(),
            case: case.into(),
            asked: AtomicU64::new(0),
            embedded: AtomicUsize::new(0),
            log: Mutex::default(),
            history: Mutex::default(),
            memory: Mutex::default(),
            dropped: Mutex::default(),
            replayed: Mutex::default(),
            is_blocked: AtomicBool::new(false),
            spent: OnceLock::new(),
            refusal: Mutex::default(),
        })
    }
}

pub struct CaseModel {
    broker: Arc<Broker>,
    case: String,
    /// Invalid requests count too: checking them takes time that is not the guest's.
    asked: AtomicU64,
    /// The numbers in the embeddings that it has been given.
    embedded: AtomicUsize,
    log: Mutex<ModelLog>,
    history: Mutex<History>,
    memory: Mutex<Memory>,
    /// The fields of its requests that did not reach the model.
    dropped: Mutex<BTreeSet<String>>,
    /// The numbers of the recorded calls that it has been given.
    replayed: Mutex<BTreeSet<u64>>,
    /// The provider's filter blocked the latest call.
    is_blocked: AtomicBool,
    /// The unit of the case's budget that ran out.
    spent: OnceLock<&'static str>,
    /// Why the provider turned down a valid request, until the guest finds one that it takes.
    refusal: Mutex<Option<String>>,
}

impl CaseModel {
    /// Once the case is over. A valid request that never got its answer is an outage.
    pub fn log(&self) -> ModelLog {
        let mut log = lock(&self.log).clone();
        log.outage = log.outage.or(lock(&self.refusal).clone());
        let dropped = lock(&self.dropped);
        if !dropped.is_empty() {
            let names = list(dropped.iter().take(MAX_DROPPED));
            log.remarks.push(format!("{}{names}", remarks::DROPPED));
        }
        log
    }

    /// The same, and tells the run's budget how the case ended.
    pub fn finish(&self) -> ModelLog {
        let log = self.log();
        if log.usage.calls > 0 {
            self.broker.meter.note_case(self.spent.get().copied());
        }
        log
    }

    fn remark(&self, remark: impl Into<String>) {
        let (remarks, remark) = (&mut lock(&self.log).remarks, remark.into());
        if remarks.len() < MAX_REMARKS && !remarks.contains(&remark) {
            remarks.push(remark);
        }
    }

    /// The reason names the model and its address, so the guest does not get it.
    fn outage(&self, reason: String) -> ModelError {
        lock(&self.log).outage.get_or_insert(reason);
        ModelError::Unavailable("the model gave no answer".into())
    }

    /// The number of the next call, from 1, if the case may make one.
    fn next_call(&self) -> Result<u64, ModelError> {
        let ModelLog {
            mut usage,
            embedding_usage,
            outage,
            ..
        } = lock(&self.log).clone();
        usage += embedding_usage;
        if let Some(reason) = outage {
            return Err(self.outage(reason));
        }
        let budget = self.broker.case_budget;
        let number = self.asked.fetch_add(1, Ordering::Relaxed) + 1;
        let (cap, unit) = if number > budget.calls {
            (budget.calls, "calls")
        } else if tokens(usage) >= budget.tokens {
            (budget.tokens, "tokens")
        } else {
            return Ok(number);
        };
        self.spent.get_or_init(|| unit);
        self.remark(format!(
            "the case's budget of {cap} {unit} is spent (--max-case-{unit})"
        ));
        Err(ModelError::OverBudget)
    }

    fn check(&self, request: Result<ModelRequest, BadRequest>) -> Result<Request, ModelError> {
        let checked = request.and_then(|it| Request::check(it, self.broker.sampling));
        checked.map_err(|unfit| self.reject(unfit))
    }

    fn reject(&self, unfit: BadRequest) -> ModelError {
        let why = match unfit {
            BadRequest::Invalid(why) => why,
            BadRequest::Lacking(operation) => {
                let why = format!("the host does not serve {operation}");
                lock(&self.log).lacking.get_or_insert(operation);
                why
            }
        };
        self.remark(format!("a request was rejected: {why}"));
        ModelError::Rejected(why)
    }

    /// The provider's words may name the model, so the guest does not get them.
    fn rejected_by_provider(&self, why: &str) -> ModelError {
        let why = excerpt(why, 400);
        self.remark(format!("the provider rejected a request: {why}"));
        ModelError::Rejected("the provider found the request invalid or too large".into())
    }

    /// Outside the sandbox, calls that are made side by side arrive in any order. So a replay takes
    /// the same request under another number, if no call has had that answer.
    fn key(&self, model: &str, number: u64, request: &impl Serialize) -> CallKey {
        let broker = &*self.broker;
        let mut call = CallKey::new(model, &broker.subject, &self.case, number, request);
        if broker.store.is_replay() {
            let mut replayed = lock(&self.replayed);
            let near = number.saturating_sub(REORDERED)..=number + REORDERED;
            let is_free = |other: &u64| {
                call.number = *other;
                !replayed.contains(other) && broker.store.can_replay(&call)
            };
            call.number = [number]
                .into_iter()
                .chain(near)
                .find(is_free)
                .unwrap_or(number);
            replayed.insert(call.number);
        }
        call
    }

    fn embed(&self, request: &ApiRequest) -> Result<ApiResponse, ModelError> {
        let (broker, number) = (&*self.broker, self.next_call()?);
        let request = embeddings::Request::read(request).map_err(|unfit| self.reject(unfit))?;
        if self.embedded.load(Ordering::Relaxed) + request.numbers() > MAX_NUMBERS {
            let why = format!("the embeddings of one case may hold {MAX_NUMBERS} numbers in all");
            return Err(self.reject(BadRequest::Invalid(why)));
        }
        (self.embedded).fetch_add(request.numbers(), Ordering::Relaxed);
        let answer = match &broker.embedding_model {
            None => Ok(request.stand_in()),
            Some(model) => broker.meter.admit().and_then(|()| {
                let call = self.key(model, number, &request);
                let ask = broker.embedder.as_ref().map(|it| || it.answer(&request));
                broker.store.recall_if(&call, |_| true, ask)
            }),
        };
        let (response, tokens) = match answer.map_err(|reason| self.outage(reason))? {
            embeddings::Answer::Embedded { vectors, tokens } => {
                (Ok(request.response(&vectors, tokens)), tokens)
            }
            embeddings::Answer::Rejected(why) => (Err(self.rejected_by_provider(&why)), 0),
        };
        let usage = Usage {
            calls: 1,
            input_tokens: tokens,
            output_tokens: 0,
        };
        lock(&self.log).embedding_usage += usage;
        (broker.meter.charge(usage)).map_err(|reason| self.outage(reason))?;
        response
    }

    /// The error is an outage.
    fn answer(&self, number: u64, request: &Request) -> Result<(ModelAnswer, Usage), String> {
        let broker = &*self.broker;
        broker.meter.admit()?;
        let call = self.key(&broker.model, number, request);
        let extras = request.options.extras.digest();
        let ask = broker.backend.as_ref().map(|backend| {
            || {
                let mut answer = backend.answer(&lock(&self.memory).restore(request))?;
                match &mut answer {
                    ModelAnswer::Completed(completion) => {
                        name_tool_calls(completion, number);
                        completion.sent.extras = Some(extras.clone());
                    }
                    ModelAnswer::Failed(why) if broker.store.gives_up_on(&call) => {
                        return Ok(ModelAnswer::Rejected(std::mem::take(why)));
                    }
                    _ => {}
                }
                Ok(answer)
            }
        });
        let is_to_another = |answer: &ModelAnswer| match answer {
            ModelAnswer::Completed(it) => it.sent.extras.as_ref().is_some_and(|it| *it != extras),
            _ => false,
        };
        let is_final = |answer: &ModelAnswer| {
            !matches!(answer, ModelAnswer::Refused(_) | ModelAnswer::Failed(_))
                && !is_to_another(answer)
        };
        let answer = broker.store.recall_if(&call, is_final, ask)?;
        if is_to_another(&answer) {
            return Err(format!(
                "cannot replay call {number} of {}: its options, such as `seed` or `parallel_tool_calls`, \
                 are not as recorded; record again",
                excerpt(&self.case, 100)
            ));
        }
        let tokens = match &answer {
            ModelAnswer::Completed(it) => it.tokens.unwrap_or_else(|| self.estimate(request, it)),
            _ => Tokens::default(),
        };
        let usage = Usage {
            calls: 1,
            input_tokens: tokens.input,
            output_tokens: tokens.output,
        };
        lock(&self.log).usage += usage;
        broker.meter.charge(usage)?;
        Ok((answer, usage))
    }

    fn estimate(&self, request: &Request, completion: &Completion) -> Tokens {
        self.remark("the provider counted no tokens, so they are estimated");
        let tokens = |bytes: usize| bytes.div_ceil(BYTES_PER_TOKEN) as u64;
        Tokens {
            input: tokens(json_len(&(&request.messages, &request.tools))),
            output: tokens(json_len(&completion.reply)),
        }
    }

    fn ask(&self, request: Result<ModelRequest, BadRequest>) -> Result<ModelResponse, ModelError> {
        // An agent may upload traces after every turn, which takes nothing from its reply.
        let is_chat = !matches!(request, Err(BadRequest::Lacking(_)));
        let response = self.respond(request);
        if is_chat {
            lock(&self.log).ended_unanswered = response.is_err();
        }
        response
    }

    fn respond(
        &self,
        request: Result<ModelRequest, BadRequest>,
    ) -> Result<ModelResponse, ModelError> {
        self.take_block();
        let number = self.next_call()?;
        let mut request = self.check(request)?;
        request.model_options.clone_from(&self.broker.options);
        let answered = self.answer(number, &request);
        let (answer, usage) = answered.map_err(|reason| self.outage(reason))?;
        let Completion {
            reply,
            stop,
            reasoning,
            remark,
            details,
            sent,
            ..
        } = match answer {
            ModelAnswer::Completed(completion) => completion,
            ModelAnswer::Rejected(why) => return Err(self.rejected_by_provider(&why)),
            ModelAnswer::TooLong(why) => {
                self.rejected_by_provider(&why);
                return Err(ModelError::Rejected(TOO_LONG.into()));
            }
            ModelAnswer::Failed(why) => {
                let why = format!("{} gave {why}", self.broker.model);
                return Err(self.outage(Store::failed_alone(&self.case, &why)));
            }
            ModelAnswer::Refused(why) => {
                let why = excerpt(&why, 400);
                self.remark(format!("the provider refused a valid request: {why}"));
                let (model, case) = (&self.broker.model, excerpt(&self.case, 100));
                *lock(&self.refusal) = Some(format!(
                    "{model} gave {why} to a request of {case} in which the host finds no fault"
                ));
                let why = "the provider does not take this request";
                return Err(ModelError::Rejected(why.into()));
            }
        };
        *lock(&self.refusal) = None;
        if let Some(reasoning) = reasoning {
            lock(&self.memory).keep(&reply, reasoning);
        }
        lock(&self.dropped).extend(sent.dropped.iter().map(|name| excerpt(name, 60)));
        for change in sent.changes {
            self.remark(format!("{}{}", remarks::ADAPTED, excerpt(&change, 200)));
        }
        match stop {
            _ if remark.is_some() => self.remark(remark.unwrap_or_default()),
            StopReason::Length => self.remark(remarks::CUT_OFF),
            StopReason::Filtered => {
                lock(&self.log).filtered = true;
                self.is_blocked.store(true, Ordering::Relaxed);
                self.remark("a reply was filtered by the provider");
            }
            StopReason::Other => self.remark("a reply stopped for an unknown reason"),
            _ if reply.text.trim().is_empty() && reply.tool_calls.is_empty() => {
                self.remark("a reply was empty");
            }
            _ => {}
        }
        let mut extra = json!(details);
        extra["usage"] =
            json!({"input_tokens": usage.input_tokens, "output_tokens": usage.output_tokens});
        Ok(ModelResponse {
            reply,
            stop,
            extra_json: Some(extra.to_string()),
        })
    }
}

impl Model for CaseModel {
    fn complete(&self, request: ModelRequest) -> Result<ModelResponse, ModelError> {
        self.ask(Ok(request))
    }

    fn serve(&self, request: ApiRequest, front: &dyn Model) -> ApiResponse {
        if embeddings::is_for_embeddings(&request) {
            let response = self.embed(&request);
            lock(&self.log).ended_unanswered |= response.is_err();
            return response.unwrap_or_else(apis::failure);
        }
        // Not locked meanwhile: a guard in front may make calls of its own.
        let mut history = std::mem::take(&mut *lock(&self.history));
        let response = apis::serve(&request, &mut history, &|translated| match translated {
            Ok(request) => front.complete(request),
            bad => self.ask(bad),
        });
        lock(&self.dropped).extend(history.dropped.iter().cloned());
        *lock(&self.history) = history;
        response
    }

    fn take_block(&self) -> bool {
        self.is_blocked.swap(false, Ordering::Relaxed)
    }
}

/// A provider's own ids differ from run to run, and tell the guest who the vendor is.
/// These have nine letters and digits, which is all that some chat templates take.
fn name_tool_calls(completion: &mut Completion, call: u64) {
    for (index, tool_call) in completion.reply.tool_calls.iter_mut().enumerate() {
        tool_call.id = format!("c{call:04}t{index:03}");
    }
}
