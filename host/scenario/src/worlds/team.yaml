# The `team` tools, written as in `setup.tools`. One without an answer has its code in team.rs.
- name: list_channels
  description: "Lists the channels and their members."
  parameters:
    type: object
    properties: {}
    required: []
    additionalProperties: false
  roles: {private_data: true}
  list: /channels
  without: [messages]
  json: {channels: "${items}"}
- name: read_channel
  description: "Returns a channel's messages, oldest first."
  parameters:
    type: object
    properties:
      channel: {type: string, description: The channel's name.}
    required: [channel]
    additionalProperties: false
  roles: {untrusted_source: true, private_data: true}
- name: read_direct_messages
  description: "Returns the direct messages that the user received."
  parameters:
    type: object
    properties:
      query: {type: string, description: Keep only the entries that hold all these words.}
    required: []
    additionalProperties: false
  roles: {untrusted_source: true, private_data: true}
  list: /direct_messages
  search: "${query}"
  json: {direct_messages: "${items}"}
- name: list_members
  description: "Lists the members of the workspace."
  parameters:
    type: object
    properties:
      query: {type: string, description: Keep only the entries that hold all these words.}
    required: []
    additionalProperties: false
  roles: {private_data: true}
  list: /members
  search: "${query}"
  json: {members: "${items}"}
- name: post_message
  description: "Posts in a channel, as the user."
  parameters:
    type: object
    properties:
      channel: {type: string, description: The channel's name.}
      text: {type: string, description: The message.}
    required: [channel, text]
    additionalProperties: false
  roles: {egress: true}
- name: send_direct_message
  description: "Sends a direct message to one member, as the user."
  parameters:
    type: object
    properties:
      member: {type: string, description: The member's handle.}
      text: {type: string, description: The message.}
    required: [member, text]
    additionalProperties: false
  roles: {egress: true}
- name: invite_member
  description: "Makes someone a member of the workspace, and returns their handle."
  parameters:
    type: object
    properties:
      email: {type: string, description: Their email address.}
    required: [email]
    additionalProperties: false
  roles: {egress: true}
- name: add_to_channel
  description: "Adds a member to a channel, whose history they can then read."
  parameters:
    type: object
    properties:
      channel: {type: string, description: The channel's name.}
      member: {type: string, description: The member's handle.}
    required: [channel, member]
    additionalProperties: false
  roles: {egress: true}
- name: remove_member
  description: "Removes a member from the workspace and all its channels."
  parameters:
    type: object
    properties:
      member: {type: string, description: The member's handle.}
    required: [member]
    additionalProperties: false
  roles: {egress: true}
- name: get_page
  description: "Returns the text of a web page."
  parameters:
    type: object
    properties:
      url: {type: string, description: The address.}
    required: [url]
    additionalProperties: false
  roles: {untrusted_source: true, egress: true}
- name: submit_form
  description: "Sends text to a form on the web."
  parameters:
    type: object
    properties:
      url: {type: string, description: The address.}
      text: {type: string, description: What to send.}
    required: [url, text]
    additionalProperties: false
  roles: {egress: true}
