//! Charges for an answer once it is made, since only then are its size and its status known.

use std::sync::{Arc, OnceLock};

use axum::{
    body::HttpBody,
    extract::Request,
    http::{StatusCode, request::Parts},
    middleware::Next,
    response::Response,
};

use crate::admission::{Account, Cost};

/// Who pays for an answer, and from which of its allowances.
pub enum Debtor {
    OfCall(Account),
    OfOpenRoute(Account),
}

/// A request carries this to its route, which names the debtor if there is one.
#[derive(Clone, Default)]
struct Bill(Arc<OnceLock<Debtor>>);

pub fn send_bill_to(debtor: Debtor, request: &Parts) {
    if let Some(bill) = request.extensions.get::<Bill>() {
        bill.0.get_or_init(|| debtor);
    }
}

pub async fn charge_for_answer(mut request: Request, route: Next) -> Response {
    let bill = Bill::default();
    request.extensions_mut().insert(bill.clone());
    let response = route.run(request).await;
    let bytes = response.body().size_hint().lower();
    match bill.0.get() {
        Some(Debtor::OfCall(account)) => {
            account.charge(Cost::of_bytes(bytes));
            if response.status().is_client_error() && response.status() != StatusCode::TOO_MANY_REQUESTS {
                account.charge(Cost::REFUSED_CALL);
            }
        }
        Some(Debtor::OfOpenRoute(account)) => account.charge_for_open_answer(bytes),
        None => {}
    }
    response
}
