from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from findings.access import access_project
from findings.triage.actions.set_stock_reasons import set_stock_reasons
from findings.triage.stock_reasons import stock_reasons
from findings.vocabulary import MemberRole
from reviewapp.http import SignedInRequest
from reviewapp.pages.triage.forms.stock_reasons import StockReasonsForm


def edit_stock_reasons(request: SignedInRequest, slug: str) -> HttpResponse:
    access = access_project(request.user, slug, MemberRole.OWNER)
    stored = stock_reasons(access.project)
    form = StockReasonsForm(request.POST if request.method == "POST" else None, stored)

    def save() -> str:
        set_stock_reasons(access, seen=stored, reasons=form.reasons)
        return "The stock reasons are saved."

    if form.is_bound and form.submit(request, save):
        return redirect("stock-reasons", slug)
    return render(request, "triage/stock_reasons.html", {"access": access, "form": form}, status=form.status)


urlpatterns = [path("p/<slug:slug>/settings/reasons/", edit_stock_reasons, name="stock-reasons")]
