import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

export const USER = 'ada';
export const PASSWORD = 'correct-horse-42';
export const PRODUCTS = [
  { id: 1, name: 'Green tea', price: 4.5 },
  { id: 2, name: 'Teapot', price: 32 },
  { id: 3, name: 'Oat biscuits', price: 2.8 },
];

const page = (title, body) => `<!doctype html><meta charset="utf-8"><title>${title}</title>
<nav><a href="/">Products</a> <a href="/orders">Orders</a> <a href="/login">Sign in</a></nav><h1>${title}</h1>${body}`;

const LOGIN = `<form method="post" action="/login"><label>Name <input name="user" autofocus></label>
<label>Password <input name="password" type="password"></label><button>Sign in</button></form>`;

const offer = ({ id, name, price }) => `<li>${name}, €${price}<form method="post" action="/orders">
<input type="hidden" name="product" value="${id}">
<select name="quantity" aria-label="Quantity of ${name}"><option>1<option>2<option>3</select>
<button>Buy ${name}</button></form>`;

const ORDERS = `<ul id="orders"></ul><script>
fetch('/api/orders').then((response) => response.json()).then((all) => {
  orders.innerHTML = all.map((order) => '<li>Order ' + order.id + ': ' + order.quantity + ' × ' + order.name).join('');
});</script>`;

/**
 * A shop on the loopback. `/` and `GET /api/products?q=` are open. `/orders`, and `GET` and `POST /api/orders`
 * (`{ product, quantity }`), need the cookie that the form at `/login` sets. `pages` adds paths: HTML, or a handler.
 */
export async function startShop(pages = {}) {
  const token = randomBytes(16).toString('hex');
  const orders = [{ id: 1, name: 'Teapot', quantity: 1, total: 32 }];
  const requests = [];
  function place({ product, quantity = 1 }) {
    const { name, price } = PRODUCTS.find(({ id }) => id === Number(product)) ?? {};
    if (!name) return undefined;
    orders.push({ id: orders.length + 1, name, quantity: Number(quantity), total: price * quantity });
    return orders.at(-1);
  }
  const server = http.createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, 'http://shop');
    const body = await text(request).catch(() => '');
    const route = `${request.method} ${pathname}`;
    const form = Object.fromEntries(new URLSearchParams(body));
    const isSignedIn = Boolean(request.headers.cookie?.includes(`shop_session=${token}`));
    requests.push({ route, body, isSignedIn });
    const html = (content, status = 200) =>
      response.writeHead(status, { 'content-type': 'text/html; charset=utf-8' }).end(content);
    const json = (value, status = 200) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(value));
    const redirect = (location, headers = {}) => response.writeHead(303, { location, ...headers }).end();

    const extra = pages[pathname];
    if (extra) return typeof extra === 'function' ? extra(request, response) : html(extra);
    if (route === 'GET /favicon.ico') return response.writeHead(204).end();
    if (route === 'GET /') return html(page('Products', `<ul>${PRODUCTS.map(offer).join('')}</ul>`));
    if (route === 'GET /api/products') {
      const wanted = (searchParams.get('q') ?? '').toLowerCase();
      return json(PRODUCTS.filter(({ name }) => name.toLowerCase().includes(wanted)));
    }
    if (route === 'GET /login') return html(page('Sign in', LOGIN));
    if (route === 'POST /login') {
      if (form.user !== USER || form.password !== PASSWORD) return html(page('Wrong name or password', LOGIN), 401);
      return redirect('/orders', { 'set-cookie': `shop_session=${token}; HttpOnly; Path=/; SameSite=Lax` });
    }
    if (!/^(\/api)?\/orders$/.test(pathname)) return html(page('Not found', ''), 404);
    if (!isSignedIn) return pathname === '/orders' ? redirect('/login') : json({ error: 'Sign in first.' }, 401);
    if (route === 'GET /orders') return html(page('Orders', ORDERS));
    if (route === 'GET /api/orders') return json(orders);
    const order = place(pathname === '/orders' ? form : await new Response(body).json().catch(() => ({})));
    if (!order) return json({ error: 'No such product.' }, 400);
    return pathname === '/orders' ? redirect('/orders') : json(order, 201);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const host = `127.0.0.1:${server.address().port}`;
  return { url: `http://${host}`, host, token, orders, requests, server };
}
