import { sessionHeaders, signIn } from "./session.js";

if (!(await signIn())) {
  /** @type {HTMLElement} */ (document.getElementById("session")).textContent =
    "The link's token is wrong. Open the link that `mediakin serve` printed last.";
}

// Swagger UI's script defines this.
Reflect.get(
  window,
  "SwaggerUIBundle",
)({
  url: "openapi.json",
  dom_id: "#docs",
  validatorUrl: null,
  /** @param {{ headers: object }} request */
  requestInterceptor(request) {
    Object.assign(request.headers, sessionHeaders());
    return request;
  },
});
