function Tree(key) { this.key = key; this.left = this.right = null; }
Tree.prototype.add = function (key) {
    for (var at = this; ; ) {
        if (key < at.key) { if (!at.left) { at.left = new Tree(key); return; } at = at.left; }
        else { if (!at.right) { at.right = new Tree(key); return; } at = at.right; }
    }
};
Tree.prototype.each = function (visit) {
    if (this.left) this.left.each(visit);
    visit(this.key);
    if (this.right) this.right.each(visit);
};
var seed = 7, total = 0;
for (var round = 0; round < 30; round++) {
    var tree = new Tree(500000), items = [];
    for (var i = 0; i < 5000; i++) { seed = seed * 48271 % 2147483647; tree.add(seed % 1000000); }
    tree.each(function (key) { items.push({id: key, name: 'n' + key}); });
    total += items.filter(function (item) { return item.id % 3 == 0; })
        .map(function (item) { return item.name.replace(/1+/g, 'x').toUpperCase(); })
        .join(',').split(',').length;
}
print(total);
