// The least Probot app: it checks the signature, parses the event and stores nothing.
// It is given the same environment as scopefit.
import { createServer } from "node:http";
import { createNodeMiddleware, Probot } from "probot";

const probot = new Probot({
  appId: process.env.SCOPEFIT_APP_ID,
  privateKey: process.env.SCOPEFIT_PRIVATE_KEY,
  secret: process.env.SCOPEFIT_WEBHOOK_SECRET,
  baseUrl: process.env.SCOPEFIT_GITHUB_API_URL,
  logLevel: "warn",
});

const app = (app) => app.on(["issues.opened", "issue_comment.created"], () => {});

const server = createServer(await createNodeMiddleware(app, { probot, webhooksPath: "/webhook" }));
server.listen(0, "127.0.0.1", () => {
  console.log(JSON.stringify({ addr: `127.0.0.1:${server.address().port}` }));
});
