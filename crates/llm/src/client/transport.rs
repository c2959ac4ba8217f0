//! One HTTP exchange, and what its status means.

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value as Json;
use ureq::Agent;
use ureq::tls::TlsConfig;

use super::{Api, Endpoint};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const LONGEST_BODY: u64 = 1 << 20;
const LONGEST_COMPLAINT: usize = 200;
/// A shorter key is a dummy, as local servers take, and replacing it would only garble the reply.
const SHORTEST_SECRET: usize = 8;
/// A 429 with one of these means that the money is spent, and no wait will help.
const SPENT: [&str; 3] = ["insufficient_quota", "credit_balance_exhausted", "enforced_spend_limit_reached"];

pub(super) struct Transport {
    agent: Agent,
    url: String,
    headers: Vec<(&'static str, String)>,
    key: Option<String>,
}

pub(super) struct Response {
    pub status: u16,
    /// Without the key, should the server repeat it.
    pub body: String,
    pub retry_after: Option<Duration>,
    should_retry: Option<bool>,
}

impl Transport {
    pub fn new(endpoint: &Endpoint, key: Option<&str>) -> Self {
        #[allow(deprecated, reason = "the alternative, aws-lc, takes minutes to build")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        // A redirect could carry the prompt and the key to another host.
        let mut config = Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .max_idle_connections(0)
            .timeout_connect(Some(CONNECT_TIMEOUT))
            .user_agent(concat!("pathsmith/", env!("CARGO_PKG_VERSION")))
            .tls_config(TlsConfig::builder().unversioned_rustls_crypto_provider(provider).build());
        if endpoint.is_loopback() {
            config = config.proxy(None);
        }
        let mut headers = vec![("content-type", "application/json".to_owned())];
        match endpoint.api {
            Api::OpenAi => headers.extend(key.map(|key| ("authorization", format!("Bearer {key}")))),
            Api::Anthropic => {
                headers.push(("anthropic-version", "2023-06-01".to_owned()));
                headers.extend(key.map(|key| ("x-api-key", key.to_owned())));
            }
        }
        Self { agent: config.build().new_agent(), url: endpoint.url(), headers, key: key.map(str::to_owned) }
    }

    pub fn post(&self, body: &str, timeout: Duration) -> Result<Response, String> {
        let mut request = self.agent.post(&self.url).config().timeout_global(Some(timeout)).build();
        for (name, value) in &self.headers {
            request = request.header(*name, value);
        }
        let failed = |error: ureq::Error| match error {
            ureq::Error::Timeout(_) => "the server did not answer in time".to_owned(),
            ureq::Error::BodyExceedsLimit(_) => "the reply is longer than 1 MiB".to_owned(),
            error => self.without_key(&format!("the server cannot be reached: {error}")),
        };
        let mut response = request.send(body).map_err(failed)?;
        let body = response.body_mut().with_config().limit(LONGEST_BODY).read_to_vec().map_err(failed)?;
        let header = |name: &str| Some(response.headers().get(name)?.to_str().ok()?.trim());
        let milliseconds = header("retry-after-ms").and_then(seconds).map(|it| it / 1000);
        Ok(Response {
            status: response.status().as_u16(),
            body: self.without_key(&String::from_utf8_lossy(&body)),
            retry_after: milliseconds.or_else(|| header("retry-after").and_then(wait)),
            should_retry: header("x-should-retry").and_then(|it| it.parse().ok()),
        })
    }

    fn without_key(&self, text: &str) -> String {
        match &self.key {
            Some(key) if key.len() >= SHORTEST_SECRET => text.replace(key, "[key]"),
            _ => text.to_owned(),
        }
    }
}

fn seconds(text: &str) -> Option<Duration> {
    Duration::try_from_secs_f64(text.parse().ok()?).ok()
}

/// `Retry-After` is a number of seconds, or a date.
fn wait(text: &str) -> Option<Duration> {
    seconds(text).or_else(|| {
        let time = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(text).ok()?;
        Some(jiff::Timestamp::now().duration_until(time).try_into().unwrap_or_default())
    })
}

impl Response {
    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    /// Whether every other request would meet the same end.
    pub fn is_hopeless(&self) -> bool {
        matches!(self.status, 300..=399 | 401..=405) || SPENT.iter().any(|code| self.body.contains(code))
    }

    pub fn invites_retry(&self) -> bool {
        self.should_retry.unwrap_or(matches!(self.status, 408 | 409 | 429 | 500..))
    }

    pub fn complaint(&self) -> String {
        let json: Json = serde_json::from_str(&self.body).unwrap_or_default();
        let said = [&json["error"]["message"], &json["error"], &json["message"]].map(Json::as_str);
        let words: Vec<_> =
            said.into_iter().flatten().next().unwrap_or(&self.body).split_whitespace().collect();
        let said: String = words.join(" ").chars().take(LONGEST_COMPLAINT).collect();
        let advice = match self.status {
            401 | 403 => " (check the key in PATHSMITH_LLM_KEY)",
            300..=399 | 404 | 405 => " (check the URL and the model's name)",
            _ => "",
        };
        format!("the server answered {}{advice}: {said}", self.status).trim_end_matches(": ").to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wait_is_seconds_or_a_date() {
        assert_eq!(wait("1.5"), Some(Duration::from_millis(1500)));
        assert_eq!(wait("Wed, 21 Oct 2015 07:28:00 GMT"), Some(Duration::ZERO));
        assert!(wait("Fri, 01 Jan 2500 00:00:00 GMT").unwrap() > Duration::from_secs(1 << 30));
        assert_eq!([wait("-1"), wait("NaN"), wait("soon")], [None; 3]);
    }
}
