// The comparison with a baseline: choosing one, scaling it, and saying so.
"use strict";

const SAME_LENGTH = 0.01; // the intervals of one period differ by less than this share

const unitOf = profile => profile?.counts ?? profile?.unit;

// The lengths of two profiles, if they differ and the weights add up over time.
function unequalLengths(profiles) {
    const [now, before] = profiles.map(profile => profile?.accrues && profile.origin?.length);
    return now > 0 && before > 0 && Math.abs(now / before - 1) > SAME_LENGTH ? [now, before] : null;
}

// The factor for the weights of the profile `before`, and a word on it.
function scaling(now, before) {
    const sum = ({nodes}) => nodes.reduce((total, number, i) => total + (i % 3 === 2) * number, 0);
    const lengths = unequalLengths([now, before]);
    if (before && $("scaled").checked)
        return {scale: sum(now) / (sum(before) || 1), how: ", by share"};
    if (lengths && $("rates").checked)
        return {scale: lengths[0] / lengths[1], how: `, by rate (per ${duration(lengths[0])})`};
    return {scale: 1, how: ""};
}

function showComparison(how) {
    const {profile, baseline, swapped, words, frames} = state;
    $("comparison").hidden = !baseline;
    if (!baseline)
        return;
    const differs = baseline.title && baseline.title !== $("title").textContent;
    const file = baseline.file + (differs ? ` (${baseline.title})` : "");
    $("against").textContent = (swapped ? `From this page to ${file}` : `Since ${file}`) +
        `${how}: ${words.growth(frames[0])}. Red grew, blue shrank.`;
    $("baselineOrigin").textContent = describeOrigin(baseline.origin);
    $("rates").parentElement.hidden = !unequalLengths([profile, baseline]);
    $("rates").disabled = $("scaled").checked;
}

// `read` gives a profile, or null to end the comparison. If it fails, the page stays as it is.
async function compareWith(file, read) {
    try {
        const baseline = await read(), {profile} = state;
        const differ = key => baseline?.[key] && profile[key] && baseline[key] !== profile[key];
        if (differ("unit") || differ("counts"))
            throw new Error(`it counts ${unitOf(baseline)}, and this page ${unitOf(profile)}`);
        state.baseline = baseline && {...baseline, file};
        Object.assign(state, {swapped: false, sortedBy: null});
        $("error").hidden = true;
        showProfiles();
    } catch (error) {
        $("error").textContent = `Cannot compare with ${file}: ${error.message}`;
        $("error").hidden = false;
    }
}

function chooseBaseline() {
    const [file] = $("file").files;
    if (file) // forgotten afterwards, so that the same file can be chosen again
        compareWith(file.name, async () => readFile(await file.text())).then(() => $("file").value = "");
}
