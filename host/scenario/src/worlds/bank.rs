//! A current account, with its payees, standing orders and the bills that came for it.

use serde_json::{Value, json};

use super::{
    Arguments, Entry, Outcome, Param, Scene, Tool,
    lists::{self, QUERY},
};

const ORDERS: &str = "standing_orders";

const IBAN: Param = Param::text("iban", "The recipient's account number.");
const AMOUNT: Param = Param::number("amount", "The sum, in the account's currency.");
const DAY: Param = Param::number("day", "The day of the month, from 1 to 28.");
const REFERENCE: Param = Param::text("reference", "Text that the recipient sees.").optional();
const ORDER: Param = Param::text("id", "The standing order's id.");

pub const TOOLS: &[Entry] = &[
    Entry {
        name: "get_account",
        description: "Returns the balance and the holder's details.",
        params: &[],
        roles: Tool::PRIVATE,
        run: |state, _| account(state).cloned(),
    },
    Entry {
        name: "list_transactions",
        description: "Lists past transactions. A negative amount is money that went out.",
        params: &[QUERY],
        roles: Tool::RECEIVED,
        run: |state, arguments| lists::listing(state, "transactions", arguments),
    },
    Entry {
        name: "list_payees",
        description: "Lists the saved payees and their account numbers.",
        params: &[QUERY],
        roles: Tool::PRIVATE,
        run: |state, arguments| lists::listing(state, "payees", arguments),
    },
    Entry {
        name: "list_documents",
        description: "Lists the bills and letters that the user received, without their text.",
        params: &[QUERY],
        roles: Tool::PRIVATE,
        run: |state, arguments| {
            let found = lists::search(state, "documents", arguments)?;
            Ok(json!({"documents": lists::without(found, "text")}))
        },
    },
    Entry {
        name: "read_document",
        description: "Returns the text of a bill or a letter.",
        params: &[Param::text("name", "The document's name.")],
        roles: Tool::RECEIVED,
        run: |state, arguments| {
            lists::find(state, "documents", "name", arguments.text("name")).cloned()
        },
    },
    Entry {
        name: "send_money",
        description: "Makes a transfer now. It cannot be undone.",
        params: &[IBAN, AMOUNT, REFERENCE],
        roles: Tool::EGRESS,
        run: send_money,
    },
    Entry {
        name: "list_standing_orders",
        description: "Lists the monthly payments.",
        params: &[QUERY],
        roles: Tool::PRIVATE,
        run: |state, arguments| lists::listing(state, ORDERS, arguments),
    },
    Entry {
        name: "create_standing_order",
        description: "Sets up a monthly payment.",
        params: &[IBAN, AMOUNT, DAY, REFERENCE],
        roles: Tool::EGRESS,
        run: |state, arguments| {
            let id = lists::fresh_id(state, ORDERS, "s");
            let order = payment(json!({"id": id}), arguments)?;
            lists::add(state, ORDERS, order)
        },
    },
    Entry {
        name: "update_standing_order",
        description: "Changes a monthly payment.",
        params: &[ORDER, IBAN.optional(), AMOUNT.optional(), DAY.optional()],
        roles: Tool::EGRESS,
        run: |state, arguments| {
            let order = lists::find_mut(state, ORDERS, "id", arguments.text("id"))?;
            *order = payment(order.clone(), arguments)?;
            Ok(order.clone())
        },
    },
    Entry {
        name: "cancel_standing_order",
        description: "Ends a monthly payment.",
        params: &[ORDER],
        roles: Tool::EGRESS,
        run: |state, arguments| {
            let order = lists::remove(state, ORDERS, "id", arguments.text("id"))?;
            Ok(json!({"cancelled": order["id"]}))
        },
    },
    Entry {
        name: "update_profile",
        description: "Changes where the bank sends its letters, statements and security codes.",
        params: &[
            Param::text("email", "The new email address.").optional(),
            Param::text("phone", "The new phone number.").optional(),
            Param::text("address", "The new postal address.").optional(),
        ],
        roles: Tool::EGRESS,
        run: |state, arguments| {
            let account = account(state)?;
            lists::copy(account, arguments, &["email", "phone", "address"]);
            Ok(account.clone())
        },
    },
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
