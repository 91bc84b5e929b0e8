//! What routes take and give. The OpenAPI document is read from these types.

use std::{convert::Infallible, marker::PhantomData, sync::Arc};

use aide::{OperationInput, OperationOutput, generate::GenContext, openapi};
use axum::{
    Extension, Json,
    extract::{FromRequestParts, Query},
    http::{StatusCode, header, request::Parts},
    response::{IntoResponse, Response},
};
use paintwar_match::{Code, Refusal};
use paintwar_protocol::ErrorMessage;
use schemars::JsonSchema;
use serde::{Serialize, de::DeserializeOwned};

use crate::transport::app::App;

/// A route's answer: a `T` with this status, which another node may have made, or a refusal.
pub type Answer<T, const STATUS: u16 = 200> = Result<Reply<T, STATUS>, Refused>;

pub struct Reply<T, const STATUS: u16 = 200>(Response, PhantomData<fn() -> T>);

impl<T, const STATUS: u16> Reply<T, STATUS> {
    pub fn of(response: impl IntoResponse) -> Self {
        Self(response.into_response(), PhantomData)
    }

    pub fn is_success(&self) -> bool {
        self.0.status().is_success()
    }
}

impl<T: Serialize, const STATUS: u16> Reply<Json<T>, STATUS> {
    /// For a body with this many numbers, which may take too long to write on a thread that runs matches.
    pub async fn long_json(numbers: usize, body: T) -> Result<Self, Refusal>
    where
        T: Send + 'static,
    {
        if numbers < 1 << 16 {
            return Ok(Self::json(&body));
        }
        crate::off_the_runtime(move || Self::json(&body)).await.ok_or_else(Refusal::stopping)
    }

    pub fn json(body: &T) -> Self {
        Self::of((StatusCode::from_u16(STATUS).unwrap_or_default(), json(body)))
    }
}

impl<T, const STATUS: u16> IntoResponse for Reply<T, STATUS> {
    fn into_response(self) -> Response {
        self.0
    }
}

impl<T: OperationOutput, const STATUS: u16> OperationOutput for Reply<T, STATUS> {
    type Inner = T::Inner;

    fn inferred_responses(context: &mut GenContext, operation: &mut openapi::Operation) -> Responses {
        Vec::from_iter(
            T::operation_response(context, operation).map(|it| (Some(openapi::StatusCode::Code(STATUS)), it)),
        )
    }
}

type Responses = Vec<(Option<openapi::StatusCode>, openapi::Response)>;

fn json(body: &impl Serialize) -> Response {
    let text = serde_json::to_string(body).expect("plain data is written to memory") + "\n";
    ([(header::CONTENT_TYPE, "application/json")], text).into_response()
}

pub struct Refused(pub Refusal);

impl From<Refusal> for Refused {
    fn from(refusal: Refusal) -> Self {
        Self(refusal)
    }
}

impl IntoResponse for Refused {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.0.code.status()).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let advice = match status {
            StatusCode::UNAUTHORIZED => Some([(header::WWW_AUTHENTICATE, "Bearer")]),
            StatusCode::SERVICE_UNAVAILABLE | StatusCode::TOO_MANY_REQUESTS => Some([(header::RETRY_AFTER, "1")]),
            _ => None,
        };
        (status, advice, Extension(self.0.code), json(&self.0.to_wire(None))).into_response()
    }
}

impl OperationOutput for Refused {
    type Inner = ErrorMessage;

    fn inferred_responses(context: &mut GenContext, operation: &mut openapi::Operation) -> Responses {
        Vec::from_iter(Json::<ErrorMessage>::operation_response(context, operation).map(|response| (None, response)))
    }
}

/// A query string. Its fault is told only once the caller is known to be entitled.
pub struct Parameters<T>(pub Result<T, Refusal>);

impl<T: DeserializeOwned> FromRequestParts<Arc<App>> for Parameters<T> {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &Arc<App>) -> Result<Self, Infallible> {
        let read = Query::try_from_uri(&parts.uri).map(|Query(parameters)| parameters);
        Ok(Self(read.map_err(|rejection| Code::BadRequest.because(rejection.body_text()))))
    }
}

impl<T: JsonSchema> OperationInput for Parameters<T> {
    fn operation_input(context: &mut GenContext, operation: &mut openapi::Operation) {
        Query::<T>::operation_input(context, operation);
    }
}
