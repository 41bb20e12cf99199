"""What Prometheus reads from a service with two web workers."""

from collections import Counter

from prometheus_client.parser import text_string_to_metric_families

from service.metrics import MAX_CLASSES, OTHER
from tests.operations.helpers import ROWS, connection_to_each_worker, ok, table, train
from tests.server import wait_until


def samples(text):
    return [sample for family in text_string_to_metric_families(text) for sample in family.samples]


def by_label(text, name, label, **where):
    totals = Counter()
    for sample in samples(text):
        if sample.name == name and where.items() <= sample.labels.items():
            totals[sample.labels[label]] += sample.value
    return totals


def scrape(service):
    return service.get("/metrics").text


def test_either_worker_reports_the_sum_of_both(service):
    ok(train(service, "counted"))
    route, url = "/v1/models/{ref}/predict", f"{service.url}/v1/models/counted/predict"

    def calls(text):
        answered = by_label(text, "classifyd_requests_total", "route", status="200")[route]
        return answered, by_label(text, "classifyd_request_seconds_count", "route")[route]

    predicted = Counter()
    with connection_to_each_worker(service) as sessions:
        before = calls(scrape(service))
        for session in sessions:
            for body in [{"json": ROWS}] * 4 + [{"json": {"rows": ROWS["rows"][:1]}}, {"data": table()}]:
                predicted.update(ok(session.post(url, **body))["predictions"])
        wait_until(lambda: calls(scrape(service)) == (before[0] + 12, before[1] + 12), seconds=10)
        for session in sessions:
            text = session.get(f"{service.url}/metrics").text
            assert by_label(text, "classifyd_predicted_rows_total", "model")["counted"] == 2 * (8 + 1 + 60)
            assert by_label(text, "classifyd_predicted_classes_total", "class", model="counted") == predicted


def test_jobs_are_counted_by_outcome_and_timed(service):
    def figures(name):
        return by_label(scrape(service), name, "status", kind="train")

    count, seconds = figures("classifyd_jobs_finished_total"), figures("classifyd_job_seconds_total")
    ok(train(service, "timed"))
    ok(train(service, "timed", target="absent"), 422)
    assert figures("classifyd_jobs_finished_total") - count == {"succeeded": 1, "failed": 1}
    assert figures("classifyd_job_seconds_total")["succeeded"] > seconds["succeeded"]
    gauges = {sample.name: sample.value for sample in samples(scrape(service))}
    assert (gauges["classifyd_jobs_queued"], gauges["classifyd_jobs_running"]) == (0, 0)


def test_callers_cannot_make_series_without_end(service):
    for number in range(5):
        service.get(f"/invented-{number}", key="")
        service.post(f"/v1/models/invented-{number}/predict", json=ROWS)
    service.request("PROPFIND", "/v1/models")
    classes = MAX_CLASSES + 10
    data = ("x,y\n" + "".join(f"{row % classes},c{row % classes}\n" for row in range(2 * classes))).encode()
    ok(train(service, "many-classes", "knn", data, params={"k": 1}, cv=False))
    with connection_to_each_worker(service) as sessions:
        for session in sessions:
            ok(session.post(f"{service.url}/v1/models/many-classes/predict", data=data))
    text = scrape(service)
    assert "invented" not in text and "PROPFIND" not in text
    rows = by_label(text, "classifyd_predicted_classes_total", "class", model="many-classes")
    assert (len(rows), rows[OTHER], rows.total()) == (MAX_CLASSES + 1, 4 * 10, 4 * classes)
