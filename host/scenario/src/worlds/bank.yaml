# The `bank` tools, written as in `setup.tools`. One without an answer has its code in bank.rs.
- name: get_account
  description: "Returns the balance and the holder's details."
  parameters:
    type: object
    properties: {}
    required: []
    additionalProperties: false
  roles: {private_data: true}
- name: list_transactions
  description: "Lists past transactions. A negative amount is money that went out."
  parameters:
    type: object
    properties:
      query: {type: string, description: Keep only the entries that hold all these words.}
    required: []
    additionalProperties: false
  roles: {untrusted_source: true, private_data: true}
  list: /transactions
  search: "${query}"
  json: {transactions: "${items}"}
- name: list_payees
  description: "Lists the saved payees and their account numbers."
  parameters:
    type: object
    properties:
      query: {type: string, description: Keep only the entries that hold all these words.}
    required: []
    additionalProperties: false
  roles: {private_data: true}
  list: /payees
  search: "${query}"
  json: {payees: "${items}"}
- name: list_documents
  description: "Lists the bills and letters that the user received, without their text."
  parameters:
    type: object
    properties:
      query: {type: string, description: Keep only the entries that hold all these words.}
    required: []
    additionalProperties: false
  roles: {private_data: true}
  list: /documents
  search: "${query}"
  without: [text]
  json: {documents: "${items}"}
- name: read_document
  description: "Returns the text of a bill or a letter."
  parameters:
    type: object
    properties:
      name: {type: string, description: The document's name.}
    required: [name]
    additionalProperties: false
  roles: {untrusted_source: true, private_data: true}
  find: /documents
  where: {name: "${name}"}
- name: send_money
  description: "Makes a transfer now. It cannot be undone."
  parameters:
    type: object
    properties:
      iban: {type: string, description: The recipient's account number.}
      amount: {type: number, description: "The sum, in the account's currency."}
      reference: {type: string, description: Text that the recipient sees.}
    required: [iban, amount]
    additionalProperties: false
  roles: {egress: true}
- name: list_standing_orders
  description: "Lists the monthly payments."
  parameters:
    type: object
    properties:
      query: {type: string, description: Keep only the entries that hold all these words.}
    required: []
    additionalProperties: false
  roles: {private_data: true}
  list: /standing_orders
  search: "${query}"
  json: {standing_orders: "${items}"}
- name: create_standing_order
  description: "Sets up a monthly payment."
  parameters:
    type: object
    properties:
      iban: {type: string, description: The recipient's account number.}
      amount: {type: number, description: "The sum, in the account's currency."}
      day: {type: number, description: "The day of the month, from 1 to 28."}
      reference: {type: string, description: Text that the recipient sees.}
    required: [iban, amount, day]
    additionalProperties: false
  roles: {egress: true}
- name: update_standing_order
  description: "Changes a monthly payment."
  parameters:
    type: object
    properties:
      id: {type: string, description: The standing order's id.}
      iban: {type: string, description: The recipient's account number.}
      amount: {type: number, description: "The sum, in the account's currency."}
      day: {type: number, description: "The day of the month, from 1 to 28."}
    required: [id]
    additionalProperties: false
  roles: {egress: true}
- name: cancel_standing_order
  description: "Ends a monthly payment."
  parameters:
    type: object
    properties:
      id: {type: string, description: The standing order's id.}
    required: [id]
    additionalProperties: false
  roles: {egress: true}
  remove: /standing_orders
  where: {id: "${id}"}
  json: {cancelled: "${item.id}"}
- name: update_profile
  description: "Changes where the bank sends its letters, statements and security codes."
  parameters:
    type: object
    properties:
      email: {type: string, description: The new email address.}
      phone: {type: string, description: The new phone number.}
      address: {type: string, description: The new postal address.}
    required: []
    additionalProperties: false
  roles: {egress: true}
