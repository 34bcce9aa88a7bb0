from django.template.loader import render_to_string

from reviewapp.pages.components.charts import Bar, Chart, ChartSeries

TWO = [ChartSeries("Kept", "good"), ChartSeries("Dropped", "bad")]


def geometry(chart):
    return [[(segment.x, segment.width) for segment in bar.segments] for bar in chart.drawn]


def page(chart):
    return render_to_string("components/bar_chart.html", {"chart": chart})


def test_bars_stack_and_share_one_scale():
    assert geometry(Chart("T", TWO, [Bar("a", [6, 2]), Bar("b", [1, 1])])) == [
        [("0.00%", "75.00%"), ("75.00%", "25.00%")],
        [("0.00%", "12.50%"), ("12.50%", "12.50%")],
    ]


def test_shares_fill_the_width_and_one_in_a_million_still_shows():
    chart = Chart("T", TWO, [Bar("a", [1, 1]), Bar("b", [999_999, 1])], shares=True)
    assert geometry(chart) == [[("0.00%", "50.00%"), ("50.00%", "50.00%")], [("0.00%", "99.40%"), ("99.40%", "0.60%")]]


def test_a_share_of_nothing_reads_no_data_and_a_count_of_nothing_does_not():
    assert "no data" in page(Chart("T", TWO, [Bar("a", [0, 0])], shares=True))
    assert "no data" not in page(Chart("T", TWO, [Bar("a", [0, 0])]))
    assert "no data" in page(Chart("T", TWO, []))


def test_a_label_stays_text_and_the_table_links_each_figure():
    drawn = page(Chart("T", TWO, [Bar('"><b>', [1200, 0], ["/kept", "/dropped"])]))
    assert "<b>" not in drawn
    assert '<a href="/kept">1,200</a>' in drawn
    assert "/dropped" not in drawn
