// A chat's side of MCP Apps: the extension's own AppBridge, with its calls passed to the test's `askServer`.

import { AppBridge, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";

// The specification's default for a page that asks for nothing.
const POLICY =
  "default-src 'none'; script-src 'self' 'unsafe-inline'; style-src 'self' 'unsafe-inline'; " +
  "img-src 'self' data:; media-src 'self' data:; connect-src 'none'";

window.openApp = async ({ html, input, result, hostContext }) => {
  const frame = document.body.appendChild(document.createElement("iframe"));
  frame.sandbox = "allow-scripts";
  frame.style = "display: block; width: 720px; border: 0";
  const bridge = new AppBridge(null, { name: "test", version: "1" }, { serverTools: {} }, { hostContext });
  bridge.oncalltool = ({ name, arguments: values }) => askServer(name, values);
  bridge.onsizechange = ({ height }) => (frame.style.height = `${height}px`);
  bridge.onrequestdisplaymode = async ({ mode }) => {
    if (mode === "fullscreen") frame.style.height = "100vh";
    return { mode };
  };
  bridge.oninitialized = async () => {
    await bridge.sendToolInput({ arguments: input });
    await bridge.sendToolResult(result);
  };
  await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
  frame.srcdoc = html.replace("<head>", `<head><meta http-equiv="Content-Security-Policy" content="${POLICY}">`);
  window.bridge = bridge;
};
