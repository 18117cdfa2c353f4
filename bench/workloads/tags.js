function Node(k, v) { this.k = k; this.v = v; this.l = null; this.r = null; }
function put(n, k, v) { if (!n) return new Node(k, v); if (k < n.k) n.l = put(n.l, k, v); else n.r = put(n.r, k, v); return n; }
function each(n, f) { if (n) { each(n.l, f); f(n); each(n.r, f); } }
var total = 0, s = 7;
for (var round = 0; round < 40; round++) {
  var root = null, out = [];
  for (var i = 0; i < 3000; i++) { s = (s * 16807) % 2147483647; root = put(root, s % 100000, {id: i, tags: ['a' + i % 7, 'b' + s % 11]}); }
  each(root, function (n) { out.push(n.v.tags.join('-') + ':' + n.k); });
  total += out.filter(function (x) { return /a[1-3]-b\d:/.test(x); }).map(function (x) { return x.split(':')[1] * 1.5; }).reduce(function (a, b) { return a + b; }, 0);
  total += JSON.parse(JSON.stringify(out.slice(0, 500))).length;
}
print(total);
