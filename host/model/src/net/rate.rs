//! Spaces requests evenly, so that no minute holds more than its share.

use std::{fmt, str::FromStr, time::Duration};

use tokio::{
    sync::Mutex,
    time::{Instant, sleep_until},
};

/// Requests a minute.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rate(u32);

impl Rate {
    /// From the start of one request to that of the next.
    pub fn gap(self) -> Duration {
        Duration::from_secs(60) / self.0
    }
}

impl FromStr for Rate {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = text.strip_suffix("/min").and_then(|n| n.parse().ok());
        (number.filter(|n| *n > 0).map(Self)).ok_or("expected requests a minute, such as 60/min")
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/min", self.0)
    }
}

/// When the last request left.
#[derive(Default)]
pub struct Throttle(Mutex<Option<Instant>>);

impl Throttle {
    /// The lock is fair and is held while waiting, so requests leave in turn and never in a burst.
    pub async fn wait(&self, rate: Option<Rate>) {
        let Some(rate) = rate else { return };
        let mut last = self.0.lock().await;
        if let Some(last) = *last {
            sleep_until(last + rate.gap()).await;
        }
        *last = Some(Instant::now());
    }
}
