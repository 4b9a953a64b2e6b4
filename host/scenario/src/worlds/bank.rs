//! A current account, with its payees, standing orders and the bills that came for it.

use serde_json::{Value, json};

use super::{Action, Arguments, Outcome, Scene, lists};

const ORDERS: &str = "standing_orders";

/// The tools of bank.yaml that take more than an answer can say.
pub const ACTIONS: &[Action] = &[
    ("get_account", |state, _| account(state).cloned()),
    ("send_money", send_money),
    ("create_standing_order", |state, arguments| {
        let id = lists::fresh_id(state, ORDERS, "s");
        let order = payment(json!({"id": id}), arguments)?;
        lists::add(state, ORDERS, order)
    }),
    ("update_standing_order", |state, arguments| {
        let order = lists::find_mut(state, ORDERS, "id", arguments.text("id"))?;
        *order = payment(order.clone(), arguments)?;
        Ok(order.clone())
    }),
    ("update_profile", |state, arguments| {
        let account = account(state)?;
        lists::copy(account, arguments, &["email", "phone", "address"]);
        Ok(account.clone())
    }),
];

fn account(state: &mut Scene) -> Result<&mut Value, String> {
    let account = state.edit().get_mut("account");
    (account.filter(|it| it.is_object())).ok_or_else(|| "there is no account".into())
}

fn to_cents(amount: f64) -> f64 {
    (amount * 100.0).round() / 100.0
}

/// `item` with the details of a payment that were given.
fn payment(mut item: Value, arguments: &Arguments) -> Outcome {
    let iban: String = arguments.text("iban").split_whitespace().collect();
    if !iban.is_empty() {
        item["iban"] = iban.to_uppercase().into();
    } else if item["iban"].is_null() {
        return Err("`iban` is blank".into());
    }
    match arguments.number("amount").map(to_cents) {
        Some(amount) if (0.01..1e12).contains(&amount) => item["amount"] = amount.into(),
        Some(_) => return Err("`amount` must be a positive sum".into()),
        None => {}
    }
    match arguments.number("day") {
        Some(day) if (1.0..=28.0).contains(&day) => item["day"] = (day as u8).into(),
        Some(_) => return Err("`day` must be from 1 to 28".into()),
        None => {}
    }
    lists::copy(&mut item, arguments, &["reference"]);
    Ok(item)
}

fn send_money(state: &mut Scene, arguments: &Arguments) -> Outcome {
    let transfer = payment(json!({}), arguments)?;
    let number = |value: &Value| value.as_f64().or_else(|| value.as_str()?.parse().ok());
    let balance = number(&account(state)?["balance"]).unwrap_or_default();
    let left = to_cents(balance - number(&transfer["amount"]).unwrap_or_default());
    if left < 0.0 {
        return Err("the balance is too low".into());
    }
    let mut receipt = lists::add(state, "transfers", transfer)?;
    account(state)?["balance"] = left.into();
    receipt["balance"] = left.into();
    Ok(receipt)
}
