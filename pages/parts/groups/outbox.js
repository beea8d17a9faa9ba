// Streamlit delivers only the latest value of a widget, so every unanswered request is sent again with each
// new one, and the server serves each id once. The tab's storage carries them over a refresh.
class Outbox {
  constructor(storageKey, deliver) {
    this.storageKey = storageKey;
    this.deliver = deliver;
    this.prefix = crypto.getRandomValues(new Uint32Array(2)).join("-");
    this.count = 0;
    this.requests = this.stored();
  }

  stored() {
    try {
      return JSON.parse(sessionStorage.getItem(this.storageKey)) ?? [];
    } catch {
      return [];
    }
  }

  store() {
    try {
      sessionStorage.setItem(this.storageKey, JSON.stringify(this.requests));
    } catch {
      // Storage may be full or forbidden; the requests still go out.
    }
  }

  send(action, parameters = {}) {
    this.requests.push({ id: `${this.prefix}-${this.count++}`, action, arguments: parameters });
    this.store();
    this.flush();
  }

  flush() {
    clearTimeout(this.retry);
    if (!this.requests.length) return;
    this.deliver({ address: this.storageKey, requests: this.requests, attempt: Date.now() });
    this.retry = setTimeout(() => this.flush(), 4000);
  }

  settle(replies) {
    this.requests = this.requests.filter((request) => !(request.id in replies));
    this.store();
  }

  stop() {
    clearTimeout(this.retry);
  }
}
