// A hotel's front desk on @google/genai, which calls the tools by itself.

import { GoogleGenAI } from "@google/genai";

const parametersJsonSchema = { type: "object", properties: { id: { type: "number" } }, required: ["id"] };
const actions = {
  findBooking: ({ id }) => `Booking ${id}: the garden room, for two nights.`,
  cancelBooking: ({ id }) => `Cancelled booking ${id}.`,
};

const desk = {
  tool: async () => ({
    functionDeclarations: [
      { name: "findBooking", description: "Shows a booking.", parametersJsonSchema },
      { name: "cancelBooking", description: "Cancels a booking.", parametersJsonSchema },
    ],
  }),
  callTool: async (calls) => calls.map(({ id, name, args }) => ({ functionResponse: { id, name, response: { output: actions[name](args) } } })),
};

export const chat = new GoogleGenAI({}).chats.create({
  model: "gemini-flash-latest",
  config: { systemInstruction: "You run the front desk of a small hotel.", tools: [desk] },
});
