// Weights and origins in words.
"use strict";

const UNITS = new Map([
    ["bytes", {one: "byte", step: 1024, larger: ["KiB", "MiB", "GiB", "TiB"]}],
    ["nanoseconds", {one: "ns", many: "ns", step: 1000, larger: ["µs", "ms", "s"]}],
]);
const digits = new Intl.NumberFormat("en", {maximumFractionDigits: 2}).format;
const percent = (part, whole) => `${(100 * part / (whole || 1)).toFixed(2)}%`;
const signed = (number, write) => ["−", "", "+"][Math.sign(number) + 1] + write(Math.abs(number));

// 1.5 s, from milliseconds.
const duration = length => new Words("nanoseconds").short(Math.round(length * 1e6));

// Where a profile came from, as far as that is known.
function describeOrigin(origin) {
    const {agent, options, pid, mainClass, jdk, time, length} = origin ?? {};
    const date = time && new Date(time).toJSON()?.replace(/T(.{8}).*/, " $1 UTC");
    const parts = [options ? `${agent}=${options}` : agent, mainClass, pid && `pid ${pid}`,
                   jdk && `JDK ${jdk}`, date && date + (length ? `, for ${duration(length)}` : "")];
    return parts.filter(Boolean).join(" · ");
}

class Words {
    // The unit is a plural, or "" if it is not known.
    constructor(unit, isComparison, isScaled) {
        const plain = {one: unit.replace(/s$/, ""), many: unit, larger: []};
        this.unit = {...plain, ...UNITS.get(unit)};
        this.isComparison = isComparison;
        this.isScaled = isScaled;
    }

    // 1,536 bytes
    exact(weight) {
        return `${digits(weight)} ${weight === 1 ? this.unit.one : this.unit.many}`.trim();
    }

    // 1.5 KiB
    short(weight) {
        const {step, larger} = this.unit;
        let steps = 0;
        for (; steps < larger.length && weight >= step; steps++)
            weight /= step;
        return steps ? `${digits(weight)} ${larger[steps - 1]}` : this.exact(weight);
    }

    // 1.5 KiB = 1,536 bytes
    both(weight) {
        return [...new Set([this.short(weight), this.exact(weight)])].join(" = ");
    }

    // +512 bytes (+50.00%)
    growth({total, before}) {
        const growth = Math.round((total - before) * 100) / 100; // a scaled baseline has fractions
        if (!growth)
            return "no change";
        const ratio = before ? signed(growth, size => percent(size, before)) : "new";
        const amount = size => this.isScaled ? this.short(size) : this.both(size);
        return `${signed(growth, amount)} (${ratio})`;
    }

    describe(frame, whole) {
        const share = weight => `${this.both(weight)} (${percent(weight, whole)})`;
        let text = `${frame.name}\n${share(frame.total)}`;
        if (frame instanceof Fold)
            text += `, from ${frame.frames[0].name} to ${frame.frames.at(-1).name}. Click to unfold`;
        if (frame.own && frame.own < frame.total)
            text += `, of which its own: ${share(frame.own)}`;
        if (this.isComparison)
            text += `\nBaseline${this.isScaled ? ", scaled" : ""}: ${this.short(frame.before)}. ` +
                `Growth: ${this.growth(frame)}`;
        return text;
    }
}
