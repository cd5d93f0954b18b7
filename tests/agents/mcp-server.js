// A stdio MCP server with one tool, `status`, which answers with the variable `STATUS`.
const results = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "sample", version: "1" },
  }),
  "tools/list": () => ({
    tools: [{ name: "status", description: "How things stand.", inputSchema: { type: "object", properties: {} } }],
  }),
  "tools/call": () => ({ content: [{ type: "text", text: process.env.STATUS }] }),
};

require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) return;
  const reply = results[method]
    ? { result: results[method](params) }
    : { error: { code: -32601, message: "No such method." } };
  console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
});
