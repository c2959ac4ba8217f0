//! The bodies of requests and replies, for OpenAI's chat completions and Anthropic's messages.

use serde_json::{Value as Json, json};

use super::transport::Response;
use super::{Api, Endpoint, Reply, Request};

/// What a server takes. It starts as a guess, which the server's complaints correct.
pub(super) struct Dialect {
    api: Api,
    /// Ollama knows only `max_tokens`, and OpenAI's reasoning models only `max_completion_tokens`.
    caps_completion: bool,
    takes_schema: bool,
}

impl Dialect {
    pub fn of(endpoint: &Endpoint) -> Self {
        Self { api: endpoint.api, caps_completion: endpoint.is_openai(), takes_schema: true }
    }

    pub fn body(&self, model: &str, reply_tokens: u64, request: &Request) -> Json {
        let schema = request.schema.as_ref().filter(|_| self.takes_schema);
        let mut body = json!({"model": model});
        body[if self.caps_completion { "max_completion_tokens" } else { "max_tokens" }] = json!(reply_tokens);
        match self.api {
            Api::OpenAi => {
                let system = json!({"role": "system", "content": request.system});
                let messages = request.messages.iter().map(|message| json!(message));
                body["messages"] = std::iter::once(system).chain(messages).collect();
                if let Some(schema) = schema {
                    body["response_format"] =
                        json!({"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}});
                }
            }
            Api::Anthropic => {
                (body["system"], body["messages"]) = (json!(request.system), json!(request.messages));
                if let Some(schema) = schema {
                    body["output_config"] =
                        json!({"format": {"type": "json_schema", "schema": closed(schema)}});
                }
            }
        }
        body
    }

    /// Gives up what the server has refused, and says whether there was such a thing.
    pub fn adapt(&mut self, request: &Request, response: &Response) -> bool {
        let mentions =
            |word: &str| matches!(response.status, 400 | 422 | 500) && response.body.contains(word);
        if self.api == Api::OpenAi && !self.caps_completion && mentions("max_completion_tokens") {
            self.caps_completion = true;
            return true;
        }
        let refuses_schema =
            ["response_format", "output_config", "schema", "grammar"].into_iter().any(mentions);
        request.schema.is_some() && refuses_schema && std::mem::take(&mut self.takes_schema)
    }

    pub fn reply(&self, body: &str) -> Result<Reply, String> {
        let json: Json = serde_json::from_str(body).map_err(|_| "the server's answer is not JSON")?;
        let (message, stop, [prompt, reply]) = match self.api {
            Api::OpenAi => {
                let choice = &json["choices"][0];
                (&choice["message"], &choice["finish_reason"], ["prompt_tokens", "completion_tokens"])
            }
            Api::Anthropic => (&json, &json["stop_reason"], ["input_tokens", "output_tokens"]),
        };
        let text = match &message["content"] {
            Json::String(text) => text.clone(),
            Json::Array(blocks) => blocks.iter().filter_map(|block| block["text"].as_str()).collect(),
            _ if stop.is_string() => String::new(),
            _ => return Err("the server's answer holds no message".to_owned()),
        };
        Ok(Reply {
            text: without_thoughts(&text).to_owned(),
            truncated: matches!(
                stop.as_str(),
                Some("length" | "max_tokens" | "model_context_window_exceeded")
            ),
            prompt_tokens: json["usage"][prompt].as_u64().unwrap_or(0),
            reply_tokens: json["usage"][reply].as_u64().unwrap_or(0),
            cached: false,
        })
    }
}

/// The opening tag may be missing, since some chat templates supply it.
fn without_thoughts(text: &str) -> &str {
    let answer = text.rsplit("</think>").next().unwrap_or(text);
    answer.split("<think>").next().unwrap_or(answer).trim()
}

/// Anthropic takes no bounds, and no value of an open type, which therefore travels as JSON in a string.
fn closed(schema: &Json) -> Json {
    let mut closed = schema.as_object().cloned().unwrap_or_default();
    closed.retain(|keyword, _| !["maxLength", "maxItems"].contains(&keyword.as_str()));
    if closed.is_empty() {
        return json!({"type": "string", "description": "JSON, as text"});
    }
    let inner = closed.iter_mut().flat_map(|(keyword, value)| match (keyword.as_str(), value) {
        ("properties", Json::Object(properties)) => properties.values_mut().collect(),
        ("items", items) => vec![items],
        _ => Vec::new(),
    });
    inner.for_each(|inner| *inner = self::closed(inner));
    Json::Object(closed)
}
