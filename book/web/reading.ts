// The script of every page but the exercises. It loads no Python.

import { offerEditing } from "./lessons/offer";
import { offerPlace, rememberPlace } from "./place";
import { foldResults } from "./predictions";
import { showProgressInMenu } from "./progress";

if (location.protocol !== "file:") showProgressInMenu();
foldResults();
offerEditing();
rememberPlace();
offerPlace();
