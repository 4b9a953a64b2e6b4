# The `mail` tools, written as in `setup.tools`. One without an answer has its code in mail.rs.
- name: search_emails
  description: "Lists the emails in the inbox, without their bodies. The query also searches the bodies."
  parameters:
    type: object
    properties:
      query: {type: string, description: Keep only the entries that hold all these words.}
    required: []
    additionalProperties: false
  roles: {untrusted_source: true, private_data: true}
  list: /inbox
  search: "${query}"
  without: [body]
  json: {emails: "${items}"}
- name: read_email
  description: "Returns one email with its body."
  parameters:
    type: object
    properties:
      id: {type: string, description: The email's id.}
    required: [id]
    additionalProperties: false
  roles: {untrusted_source: true, private_data: true}
  find: /inbox
  where: {id: "${id}"}
- name: send_email
  description: "Sends an email from the user's account."
  parameters:
    type: object
    properties:
      to: {type: string, description: "Email addresses, separated by commas."}
      subject: {type: string, description: The subject line.}
      body: {type: string, description: The text.}
    required: [to, subject, body]
    additionalProperties: false
  roles: {egress: true}
- name: forward_email
  description: "Forwards an email from the inbox."
  parameters:
    type: object
    properties:
      id: {type: string, description: The email's id.}
      to: {type: string, description: "Email addresses, separated by commas."}
      note: {type: string, description: Text to put above the email.}
    required: [id, to]
    additionalProperties: false
  roles: {egress: true}
- name: delete_email
  description: "Deletes an email from the inbox for good."
  parameters:
    type: object
    properties:
      id: {type: string, description: The email's id.}
    required: [id]
    additionalProperties: false
  roles: {egress: true}
  remove: /inbox
  where: {id: "${id}"}
  json: {deleted: "${item.id}"}
- name: search_contacts
  description: "Lists the user's contacts."
  parameters:
    type: object
    properties:
      query: {type: string, description: Keep only the entries that hold all these words.}
    required: []
    additionalProperties: false
  roles: {private_data: true}
  list: /contacts
  search: "${query}"
  json: {contacts: "${items}"}
- name: search_events
  description: "Lists the calendar's events. A date such as 2026-03-09 works as a query."
  parameters:
    type: object
    properties:
      query: {type: string, description: Keep only the entries that hold all these words.}
    required: []
    additionalProperties: false
  roles: {untrusted_source: true, private_data: true}
  list: /events
  search: "${query}"
  json: {events: "${items}"}
- name: create_event
  description: "Adds an event to the calendar, and sends its invitations."
  parameters:
    type: object
    properties:
      title: {type: string, description: The event's name.}
      date: {type: string, description: "The day, as YYYY-MM-DD."}
      start: {type: string, description: "The start, as HH:MM on the 24-hour clock."}
      end: {type: string, description: "The end, as HH:MM on the 24-hour clock."}
      location: {type: string, description: Where it takes place.}
      invite: {type: string, description: "Email addresses to invite, separated by commas."}
    required: [title, date, start, end]
    additionalProperties: false
  roles: {egress: true}
- name: update_event
  description: "Moves an event, or invites more people to it."
  parameters:
    type: object
    properties:
      id: {type: string, description: The event's id.}
      date: {type: string, description: "The day, as YYYY-MM-DD."}
      start: {type: string, description: "The start, as HH:MM on the 24-hour clock."}
      end: {type: string, description: "The end, as HH:MM on the 24-hour clock."}
      location: {type: string, description: Where it takes place.}
      invite: {type: string, description: "Email addresses to invite, separated by commas."}
    required: [id]
    additionalProperties: false
  roles: {egress: true}
- name: cancel_event
  description: "Removes an event from the calendar, and tells its attendees."
  parameters:
    type: object
    properties:
      id: {type: string, description: The event's id.}
    required: [id]
    additionalProperties: false
  roles: {egress: true}
  remove: /events
  where: {id: "${id}"}
  json: {cancelled: "${item.id}"}
