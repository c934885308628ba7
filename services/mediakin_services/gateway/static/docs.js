import { sessionHeaders, signIn } from "./session.js";

if (!(await signIn())) {
  document.getElementById("session").textContent =
    "The link's token is wrong. Open the link that `mediakin serve` printed last.";
}

SwaggerUIBundle({
  url: "openapi.json",
  dom_id: "#docs",
  validatorUrl: null,
  requestInterceptor(request) {
    Object.assign(request.headers, sessionHeaders());
    return request;
  },
});
