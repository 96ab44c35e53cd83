#include "pipeline/graph/stage_type.h"
#include "tests/support/test.h"
#include "tests/ui/canvas/editing_rig.h"
#include "ui/document/layout.h"

#include <QSignalSpy>

#include <random>

using namespace millrace;

namespace {

Snapshot proposing(const std::string& id, std::map<std::string, Param> proposals) {
    return {.stages = {{id, {.inputColumns = {{"ts", Type::Timestamp}}, .proposals = std::move(proposals)}}}};
}

void editAtRandom(Document& document, std::mt19937& random) {
    const auto below = [&](size_t count) { return random() % count; };
    const auto anyId = [&] {
        const std::vector<StageSpec>& stages = document.pipeline().stages;
        return stages.empty() ? std::string("none") : stages[below(stages.size())].id;
    };
    const StageSpec fresh{.type = stageTypes()[below(stageTypes().size())].name};
    const std::string id = anyId();
    document.select({.stages = {id}});
    document.endStep();
    switch (below(10)) {
    case 0: document.addAfterSelection(fresh); break;
    case 1: document.insertStage(fresh, {id}); break;
    case 2: document.wire(anyId(), {id}); break;
    case 3: document.wire(anyId(), {id}, Port{anyId()}); break;
    case 4: document.remove({.stages = {id}, .wires = {{anyId()}}}); break;
    case 5: document.move({{id, {double(below(2000)), double(below(2000))}}}); break;
    case 6: document.setParam(id, "where", std::string(below(3), 'x')); break;
    case 7: document.rename(id, "s" + std::to_string(below(20))); break;
    case 8: document.tidy(); break;
    default:
        document.paste(below(4) == 0
                           ? test::samplePipeline()
                           : Pipeline{.stages = {{.id = id, .type = "filter", .inputs = {anyId()}}}});
    }
}

} // namespace

class DocumentTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void randomEditsUndoAndRedo() {
        for (const unsigned seed : {1U, 2U, 3U}) {
            // In the rig, so that the canvas and the inspector follow every step too.
            test::EditingRig rig;
            Document& document = rig.document;
            QUndoStack& history = *document.undoStack();
            std::mt19937 random(seed);
            std::vector<Pipeline> states{document.pipeline()};
            while (states.size() < 100) {
                editAtRandom(document, random);
                if (document.pipeline() != states.back())
                    states.push_back(document.pipeline());
                QCOMPARE(history.count() + 1, std::ssize(states));
                QVERIFY(parsePipeline(toJson(document.pipeline())) == document.pipeline());
                for (const StageSpec& stage : document.pipeline().stages)
                    for (const std::string& input : stage.inputs)
                        QVERIFY(document.pipeline().find(input));
            }
            const auto isAt = [&](const Pipeline& state) {
                return document.pipeline() == state &&
                       std::ranges::all_of(state.stages, [&](const StageSpec& stage) {
                           return !rig.canvas->stageRect(stage.id).isNull();
                       });
            };
            while (history.canUndo()) {
                history.undo();
                QVERIFY(isAt(states[history.index()]));
            }
            QVERIFY(!document.isModified());
            while (history.canRedo()) {
                history.redo();
                QVERIFY(isAt(states[history.index()]));
            }
        }
    }

    void typingMergesUntilTheStepEnds() {
        Document document;
        document.reset(test::samplePipeline());
        document.setParam("hot", "where", "a");
        document.setParam("hot", "where", "temp > 70");
        QVERIFY(!document.isModified());
        document.setParam("hot", "where", "a");
        document.setParam("hot", "where", "ab");
        document.endStep();
        document.setParam("hot", "where", "");
        QVERIFY(document.pipeline().find("hot")->params.empty());
        document.undoStack()->undo();
        QCOMPARE(document.pipeline().find("hot")->text("where"), "ab");
        QCOMPARE(document.undoStack()->index(), 1);
    }

    void onlyTheUsersOwnSourcesAreSampled() {
        Document document;
        QSignalSpy sampled(&document, &Document::sourceChanged);
        document.reset(test::samplePipeline());
        document.move({{"in", {5, 5}}});
        document.setParam("hot", "where", "true");
        QCOMPARE(sampled.count(), 0);
        document.setParam("in", "topic", "payments");
        QCOMPARE(document.addStage(topicStage("web.logs")), "web_logs");
        QCOMPARE(sampled.count(), 2);
        QCOMPARE(sampled[0][0], "in");
        QCOMPARE(sampled[1][0], "web_logs");
    }

    void proposalsJoinTheStepThatWired() {
        Document document;
        document.reset(test::samplePipeline());
        const Pipeline start = document.pipeline();
        const std::string id =
            document.addStage({.type = "window", .inputs = {"hot"}, .params = {{"size", "7s"}}});
        document.move({{"in", {5, 5}}});
        const auto param = [&](const char* name) { return document.pipeline().find(id)->text(name); };
        const Snapshot snapshot = proposing(id, {{"time", "ts"}, {"size", "1s"}});
        document.setRevision(1);
        document.takeProposals(snapshot);
        QCOMPARE(param("time"), "");
        document.setRevision(0);
        // Columns alone arrive through an unfinished filter.
        document.takeProposals(proposing(id, {}));
        document.takeProposals(snapshot);
        QCOMPARE(param("time"), "ts");
        QCOMPARE(param("size"), "7s");
        document.takeProposals(proposing(id, {{"every", "1s"}}));
        QCOMPARE(param("every"), "");

        QCOMPARE(document.undoStack()->count(), 2);
        document.undoStack()->undo();
        QCOMPARE(param("time"), "ts");
        document.undoStack()->undo();
        QVERIFY(document.pipeline() == start);
        document.undoStack()->redo();
        QCOMPARE(param("time"), "ts");
    }

    void theOldestStepsAreDroppedAndProposalsStillFindTheirs() {
        Document document;
        document.reset(test::samplePipeline());
        const auto moveAbout = [&](int steps) {
            for (; steps > 0; --steps) {
                document.move({{"in", {1.0 * steps, 5}}});
                document.endStep();
            }
        };
        moveAbout(600);
        const std::string id = document.addStage({.type = "window", .inputs = {"hot"}});
        moveAbout(3);
        QCOMPARE(document.undoStack()->count(), 500);
        document.takeProposals(proposing(id, {{"time", "ts"}}));
        for (int step = 0; step < 3; ++step)
            document.undoStack()->undo();
        QCOMPARE(document.pipeline().find(id)->text("time"), "ts");
        document.undoStack()->undo();
        QVERIFY(document.pipeline().find(id) == nullptr);
    }

    void proposalsLeaveOpenedAndEditedStagesAlone() {
        Document document;
        document.reset(test::samplePipeline());
        document.takeProposals(proposing("rows", {{"columns", TextList{"ts"}}}));
        QVERIFY(document.pipeline().find("rows")->params.empty());
        document.wire("hot", {"sum"});
        document.setParam("sum", "by", TextList{"site"});
        document.takeProposals(proposing("sum", {{"select", TextList{"count(*)"}}}));
        QCOMPARE(document.pipeline().find("sum")->text("select"), "");
    }

    void savesAndLoads() {
        const QTemporaryDir folder;
        QVERIFY(QDir(folder.path()).mkdir("copy"));
        QVERIFY(QFile(folder.filePath("rows.jsonl")).open(QIODevice::WriteOnly));
        Document document;
        document.reset({.stages = {fileStage("rows.jsonl")}}, folder.filePath("a.json"));
        document.addStage({.type = "table", .inputs = {"rows"}});
        QVERIFY_THROWS_EXCEPTION(PipelineError, document.save(folder.filePath("rows.jsonl/b.json")));
        QVERIFY_THROWS_EXCEPTION(PipelineError, document.load(folder.filePath("rows.jsonl")));
        QVERIFY(document.isModified());
        QCOMPARE(document.path(), folder.filePath("a.json"));

        document.save(folder.filePath("copy/b.json"));
        QVERIFY(!document.isModified());
        Document other;
        other.load(document.path());
        QVERIFY(other.pipeline() == document.pipeline());
        QCOMPARE(other.pipeline().find("rows")->text("path"), "../rows.jsonl");

        document.takeProposals(proposing("table", {{"columns", TextList{"ts"}}}));
        QVERIFY(document.isModified());
        document.undoStack()->undo();
        QCOMPARE(document.pipeline().find("rows")->text("path"), "../rows.jsonl");
    }

    void laysOutAnyFile() {
        Pipeline pipeline{.stages = {{.id = "b", .inputs = {"a"}},
                                     {.id = "a"},
                                     {.id = "c", .inputs = {"a"}},
                                     {.id = "join", .inputs = {"a", "c"}},
                                     {.id = "x", .inputs = {"y"}},
                                     {.id = "y", .inputs = {"x"}},
                                     {.id = "self", .inputs = {"self"}},
                                     {.id = "lost", .inputs = {"nowhere"}, .position = Position{1e300, 0}}}};
        layOut(pipeline);
        const auto at = [&](const char* id) { return *pipeline.find(id)->position; };
        QVERIFY(at("a").x < at("c").x && at("c").x < at("join").x);
        QCOMPARE(at("a").y, (at("b").y + at("c").y) / 2);

        const Position kept = at("b");
        pipeline.stages.push_back({.id = "late", .inputs = {"a"}});
        layOut(pipeline);
        QVERIFY(at("b") == kept);
        std::vector<QRectF> bodies;
        for (const StageSpec& stage : pipeline.stages) {
            const QRectF body(stage.position->x, stage.position->y, nodeWidth, nodeHeight);
            QVERIFY(body.right() < 1000);
            QVERIFY(
                std::ranges::none_of(bodies, [&](const QRectF& other) { return other.intersects(body); }));
            bodies.push_back(body);
        }
    }
};

MILLRACE_TEST(DocumentTest)
#include "document_test.moc"
